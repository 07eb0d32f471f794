package schemas

import (
	"fmt"
	"maps"
	"slices"
)

// class is how the findings of a code count.
type class struct {
	// severity is the usual one. A rule may find a case graver, or milder.
	severity Severity
	// judgement says that consent can overrule an error.
	judgement bool
	// unjudged says that something was left out, so check cannot pass.
	unjudged bool
}

var (
	fault              = class{severity: SeverityError}
	judgement          = class{severity: SeverityError, judgement: true}
	unjudged           = class{severity: SeverityWarning, judgement: true, unjudged: true}
	warning            = class{severity: SeverityWarning}
	warningOrJudgement = class{severity: SeverityWarning, judgement: true}
	note               = class{severity: SeverityInfo}
	noteOrJudgement    = class{severity: SeverityInfo, judgement: true}
)

var codes = map[Code]class{
	CodeAgentOnWorkers:           warning,
	CodeAgentsRedeployed:         note,
	CodeBlocksDrain:              judgement,
	CodeCatalogMismatch:          warning,
	CodeChartAmbiguous:           unjudged,
	CodeChartMismatch:            unjudged,
	CodeChartUnavailable:         warning,
	CodeClusterGenerated:         unjudged,
	CodeClusterMode:              note,
	CodeDrainLabelOnly:           warning,
	CodeDrainWaits:               warning,
	CodeEditFailed:               fault,
	CodeEncrypted:                fault,
	CodeFailureUninstalls:        warning,
	CodeFeatureUnavailable:       warning,
	CodeFeatureUnproven:          judgement,
	CodeFeaturesInvalid:          fault,
	CodeFeaturesRepaired:         judgement,
	CodeFileSkipped:              unjudged,
	CodeHooksMissing:             warning,
	CodeHooksNeedFlux:            warning,
	CodeInstallerUnsupported:     unjudged,
	CodeMayNotSchedule:           warning,
	CodeMisplaced:                warning,
	CodeModeConflict:             fault,
	CodeNamespaceUnwatched:       fault,
	CodeNeedsAdmission:           warning,
	CodeNeedsPostRender:          warning,
	CodeNoRelease:                unjudged,
	CodeNoRoute:                  warning,
	CodeNotModelled:              note,
	CodeOptionIgnored:            warning,
	CodeOutOfDate:                fault,
	CodeOverlayConflict:          fault,
	CodeOverlayOverrides:         fault,
	CodePatchOverrides:           warning,
	CodePatchUnmatched:           warning,
	CodePinMismatch:              fault,
	CodePlacementConflict:        fault,
	CodePriorityClassUnseen:      unjudged,
	CodeProfileChanged:           note,
	CodeProfileNeeded:            fault,
	CodeReleaseHeld:              judgement,
	CodeRenderFailed:             fault,
	CodeResourceUnread:           unjudged,
	CodeReturnsToCordoned:        warningOrJudgement,
	CodeSchemaInvalid:            fault,
	CodeSettingRemembered:        warning,
	CodeStranded:                 judgement,
	CodeStuckDeleting:            judgement,
	CodeTaintCopyOff:             noteOrJudgement,
	CodeTaintMissing:             judgement,
	CodeTolerationUnsafe:         fault,
	CodeUnchecked:                judgement,
	CodeUnschedulable:            judgement,
	CodeUpgradeControllerOff:     note,
	CodeUpgradeControllerRunning: judgement,
	CodeUpgradeControllerStays:   warning,
	CodeValueIgnored:             warning,
	CodeValuesFromUnread:         note,
	CodeValuesFromUnresolved:     fault,
	CodeValuesPreserved:          warning,
	CodeVariableUnchecked:        warning,
	CodeVersionAssumed:           warning,
	CodeVersionFloating:          warningOrJudgement,
	CodeVersionNewer:             warning,
	CodeVersionUnknown:           fault,
	CodeVersionUnsupported:       unjudged,
	CodeWebhookMissing:           judgement,
	CodeWindowsNode:              judgement,
	CodeWouldEvict:               warning,
}

// Codes lists every code.
func Codes() []Code {
	return slices.Sorted(maps.Keys(codes))
}

// Severity is the usual severity of a finding with this code.
func (c Code) Severity() Severity {
	return codes[c].severity
}

// Judgement says whether consent can overrule an error with this code.
func (c Code) Judgement() bool {
	return codes[c].judgement
}

// Unjudged says whether the code means that something was left out of a run.
func (c Code) Unjudged() bool {
	return codes[c].unjudged
}

// Finding makes a finding with this code.
func (c Code) Finding(format string, args ...any) Finding {
	return Finding{Code: c, Severity: c.Severity(), Message: fmt.Sprintf(format, args...)}
}
