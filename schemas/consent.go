package schemas

import (
	"fmt"
	"slices"
	"strings"
)

// AllowAnnotation holds a release's Consent, separated by commas.
const AllowAnnotation = Group + "/allow"

// Consent lists the judgements that an operator has overruled, each as CODE or
// CODE:SUBJECT. The subject is a workload, or a feature flag.
type Consent []string

// ParseConsent reads entries, each of which may be a list with commas.
func ParseConsent(entries ...string) (Consent, error) {
	var consent Consent
	for _, entry := range entries {
		for item := range strings.SplitSeq(entry, ",") {
			item = strings.TrimSpace(item)
			if item == "" {
				continue
			}
			name, _, _ := strings.Cut(item, ":")
			known, exists := codes[Code(name)]
			if !exists {
				return nil, fmt.Errorf("%.80q is no finding code; take it from the brackets after the finding", name)
			}
			if known.severity == SeverityError && !known.judgement {
				const problem = "is a fault, not a judgement, so it cannot be allowed; mend what it names"
				return nil, fmt.Errorf("%s %s", name, problem)
			}
			consent = append(consent, item)
		}
	}
	return consent, nil
}

// Allows says whether there is consent to the code, for all or for that subject.
func (c Consent) Allows(code Code, subject string) bool {
	return slices.Contains(c, string(code)) || subject != "" && slices.Contains(c, string(code)+":"+subject)
}

// Admit returns the finding as it is reported: with consent, an error is a
// warning, and a warning passes a strict run.
func (c Consent) Admit(f Finding, subject string) Finding {
	overrulable := f.Severity == SeverityWarning || f.Severity == SeverityError && codes[f.Code].judgement
	if overrulable && c.Allows(f.Code, subject) {
		f.Severity, f.Allowed = SeverityWarning, true
	}
	return f
}
