package schemas

// Code names a kind of finding. docs/findings.md explains each, and severity.go classes it.
type Code string

// Faults of a release, which only a change to it mends.
const (
	CodeVersionUnknown       Code = "version-unknown"
	CodeFeaturesInvalid      Code = "features-invalid"
	CodeTolerationUnsafe     Code = "toleration-unsafe"
	CodeValuesFromUnresolved Code = "values-from-unresolved"
	CodeEncrypted            Code = "encrypted"
	CodeSchemaInvalid        Code = "schema-invalid"
	CodePinMismatch          Code = "pin-mismatch"
	CodeModeConflict         Code = "mode-conflict"
	CodeOutOfDate            Code = "out-of-date"
	CodeRenderFailed         Code = "render-failed"
	CodeEditFailed           Code = "edit-failed"
	CodePlacementConflict    Code = "placement-conflict"
	CodeProfileNeeded        Code = "profile-needed"
)

// Judgements, which an operator may overrule.
const (
	CodeFeaturesRepaired Code = "features-repaired"
	CodeFeatureUnproven  Code = "feature-unproven"
	CodeUnschedulable    Code = "unschedulable"
	CodeWindowsNode      Code = "windows-node"
	CodeUnchecked        Code = "unchecked"
)

// What was not judged. Each is an error of check, which may be allowed.
const (
	CodeNoRelease            Code = "no-release"
	CodeChartAmbiguous       Code = "chart-ambiguous"
	CodeChartMismatch        Code = "chart-mismatch"
	CodeVersionUnsupported   Code = "version-unsupported"
	CodePriorityClassUnseen  Code = "priority-class-unseen"
	CodeClusterGenerated     Code = "cluster-generated"
	CodeFileSkipped          Code = "file-skipped"
	CodeInstallerUnsupported Code = "installer-unsupported"
)

// Warnings.
const (
	CodeCatalogMismatch        Code = "catalog-mismatch"
	CodeVersionAssumed         Code = "version-assumed"
	CodeVersionNewer           Code = "version-newer"
	CodeOptionIgnored          Code = "option-ignored"
	CodeFeatureUnavailable     Code = "feature-unavailable"
	CodeUpgradeControllerStays Code = "upgrade-controller-stays"
	CodeSettingRemembered      Code = "setting-remembered"
	CodeHooksNeedFlux          Code = "hooks-need-flux"
	CodeHooksMissing           Code = "hooks-missing"
	CodeNeedsAdmission         Code = "needs-admission"
	CodeNeedsPostRender        Code = "needs-post-render"
	CodePatchOverrides         Code = "patch-overrides"
	CodePatchUnmatched         Code = "patch-unmatched"
	CodeOverlayOverrides       Code = "overlay-overrides"
	CodeValueIgnored           Code = "value-ignored"
	CodeFailureUninstalls      Code = "failure-uninstalls"
	CodeValuesPreserved        Code = "values-preserved"
	CodeVariableUnchecked      Code = "variable-unchecked"
	CodeAgentOnWorkers         Code = "agent-on-workers"
	CodeNoRoute                Code = "no-route"
	CodeMisplaced              Code = "misplaced"
	CodeMayNotSchedule         Code = "may-not-schedule"
)

// Notes.
const (
	CodeUpgradeControllerOff Code = "upgrade-controller-off"
	CodeProfileChanged       Code = "profile-changed"
	CodeAgentsRedeployed     Code = "agents-redeployed"
	CodeClusterMode          Code = "cluster-mode"
	CodeValuesFromUnread     Code = "values-from-unread"
)

// Judgements that are errors only where there is cause to fear harm.
const (
	CodeTaintCopyOff      Code = "taint-copy-off"
	CodeReturnsToCordoned Code = "returns-to-cordoned"
)

// Cluster mode's own.
const (
	CodeNamespaceUnwatched Code = "namespace-unwatched"
	CodeOverlayConflict    Code = "overlay-conflict"
	CodeChartUnavailable   Code = "chart-unavailable"
	CodeVersionFloating    Code = "version-floating"
)

// Doctor's own.
const (
	CodeStranded                 Code = "stranded"
	CodeBlocksDrain              Code = "blocks-drain"
	CodeTaintMissing             Code = "taint-missing"
	CodeUpgradeControllerRunning Code = "upgrade-controller-running"
	CodeDrainLabelOnly           Code = "drain-label-only"
	CodeWouldEvict               Code = "would-evict"
	CodeResourceUnread           Code = "resource-unread"
	CodeStuckDeleting            Code = "stuck-deleting"
	CodeDrainWaits               Code = "drain-waits"
	CodeReleaseHeld              Code = "release-held"
	CodeWebhookMissing           Code = "webhook-missing"
	CodeNotModelled              Code = "not-modelled"
)
