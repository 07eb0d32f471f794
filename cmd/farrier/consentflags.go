package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/farrier-io/farrier/schemas"
)

// consentFlags decide which findings fail a run.
type consentFlags struct {
	allow  consentValue
	strict bool
}

func (f *consentFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(&f.allow, "allow", "make the judgement `CODE[:WORKLOAD]` a warning (repeatable)")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail on warnings that are not allowed")
}

// outcome is how a command that has printed its report ends.
func (f *consentFlags) outcome(report schemas.Report) error {
	if report.Fails(f.strict) {
		return errFindings
	}
	return nil
}

type consentValue schemas.Consent

func (v *consentValue) String() string { return strings.Join(*v, ",") }
func (v *consentValue) Type() string   { return "code" }

func (v *consentValue) Set(text string) error {
	consent, err := schemas.ParseConsent(text)
	*v = append(*v, consent...)
	return err
}
