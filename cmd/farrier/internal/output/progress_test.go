package output

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgress(t *testing.T) {
	for name, test := range map[string]struct {
		terminal bool
		lasts    time.Duration
		want     string
	}{
		"a short read": {true, 900 * time.Millisecond, ""},
		"on a terminal": {
			true, 2500 * time.Millisecond, "\rreading: 2 objects so far\rreading: 2 objects so far\r" + strings.Repeat(" ", 25) + "\r",
		},
		"in a log": {false, 6 * time.Second, "reading: 2 objects so far\n"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var printed strings.Builder
			progress := Printer{Writer: &printed, Terminal: test.terminal}.StartProgress("object")
			progress.Add()
			progress.Add()
			time.Sleep(test.lasts) // on synctest's clock
			progress.Stop()
			if printed.String() != test.want {
				t.Errorf("%s: got %q", name, printed.String())
			}
		})
	}
}
