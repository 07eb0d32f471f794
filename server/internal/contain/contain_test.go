package contain

import (
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"
)

func TestPanicGivesThePlaceAndNotTheValue(t *testing.T) {
	var log strings.Builder
	err := Panic(slog.New(slog.NewTextHandler(&log, nil)), func() error { panic("a Secret's value") })
	if err == nil {
		t.Fatal("got no error")
	}
	if said := err.Error() + log.String(); !strings.Contains(said, "contain_test.go") || strings.Contains(said, "Secret's value") {
		t.Errorf("got %s", said)
	}
}

func TestErrorPassesThrough(t *testing.T) {
	if err := Panic(slog.New(slog.DiscardHandler), func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
