package releases

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/cluster"
)

func TestPanicIsContained(t *testing.T) {
	var log strings.Builder
	result, err := Controller{Log: slog.New(slog.NewTextHandler(&log, nil))}.contain(func() (outcome, error) { panic("a Secret's value") })
	if err == nil || result.state != cluster.Waiting {
		t.Fatalf("got %+v, %v", result, err)
	}
	if said := err.Error() + log.String(); !strings.Contains(said, "reconcile_test.go") || strings.Contains(said, "Secret's value") {
		t.Errorf("want the place and not the value, got %s", said)
	}
}
