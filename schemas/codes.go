package schemas

import "fmt"

// Code names a kind of finding. docs/findings.md explains each.
type Code string

// Errors.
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
	CodeUnschedulable        Code = "unschedulable"
	CodeRenderFailed         Code = "render-failed"
	CodeNamespaceUnwatched   Code = "namespace-unwatched"
	CodeOverlayConflict      Code = "overlay-conflict"
	CodeEditFailed           Code = "edit-failed"
)

// Warnings.
const (
	CodeNoRelease              Code = "no-release"
	CodeChartAmbiguous         Code = "chart-ambiguous"
	CodeChartUnavailable       Code = "chart-unavailable"
	CodeChartMismatch          Code = "chart-mismatch"
	CodeCatalogMismatch        Code = "catalog-mismatch"
	CodeVersionAssumed         Code = "version-assumed"
	CodeVersionUnsupported     Code = "version-unsupported"
	CodeVersionNewer           Code = "version-newer"
	CodeVersionFloating        Code = "version-floating"
	CodeOptionIgnored          Code = "option-ignored"
	CodeFeaturesRepaired       Code = "features-repaired"
	CodeFeatureUnavailable     Code = "feature-unavailable"
	CodeUpgradeControllerStays Code = "upgrade-controller-stays"
	CodeSettingRemembered      Code = "setting-remembered"
	CodeListEmptied            Code = "list-emptied"
	CodeHooksNeedFlux          Code = "hooks-need-flux"
	CodeHooksMissing           Code = "hooks-missing"
	CodeNeedsAdmission         Code = "needs-admission"
	CodeNeedsPostRender        Code = "needs-post-render"
	CodePatchOverrides         Code = "patch-overrides"
	CodeOverlayOverrides       Code = "overlay-overrides"
	CodeValueIgnored           Code = "value-ignored"
	CodeValuesPreserved        Code = "values-preserved"
	CodeVariableUnchecked      Code = "variable-unchecked"
	CodeMayNotSchedule         Code = "may-not-schedule"
	CodeReturnsToCordoned      Code = "returns-to-cordoned"
	CodeFileSkipped            Code = "file-skipped"
)

// Notes.
const (
	CodeUpgradeControllerOff Code = "upgrade-controller-off"
	CodeTaintCopyOff         Code = "taint-copy-off"
	CodeProfileChanged       Code = "profile-changed"
	CodeClusterMode          Code = "cluster-mode"
	CodeValuesFromUnread     Code = "values-from-unread"
)

// Doctor's errors, then its warnings.
const (
	CodeStranded                 Code = "stranded"
	CodeBlocksDrain              Code = "blocks-drain"
	CodeTaintMissing             Code = "taint-missing"
	CodeUpgradeControllerRunning Code = "upgrade-controller-running"

	CodeDrainLabelOnly Code = "drain-label-only"
	CodeWouldEvict     Code = "would-evict"
	CodeResourceUnread Code = "resource-unread"
)

// Severity is the severity of every finding with this code.
func (c Code) Severity() Severity {
	switch c {
	case CodeVersionUnknown, CodeFeaturesInvalid, CodeTolerationUnsafe, CodeValuesFromUnresolved,
		CodeEncrypted, CodeSchemaInvalid, CodePinMismatch, CodeModeConflict,
		CodeNamespaceUnwatched, CodeOverlayConflict,
		CodeOutOfDate, CodeUnschedulable, CodeRenderFailed, CodeEditFailed,
		CodeStranded, CodeBlocksDrain, CodeTaintMissing, CodeUpgradeControllerRunning:
		return SeverityError
	case CodeUpgradeControllerOff, CodeTaintCopyOff, CodeProfileChanged, CodeClusterMode, CodeValuesFromUnread:
		return SeverityInfo
	default:
		return SeverityWarning
	}
}

// Finding makes a finding with this code.
func (c Code) Finding(format string, args ...any) Finding {
	return Finding{Code: c, Severity: c.Severity(), Message: fmt.Sprintf(format, args...)}
}
