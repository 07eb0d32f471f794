package main

import (
	"bytes"
	"os"
	"testing"
)

func TestChartFollowsTheCatalog(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile("../../../../" + target); !bytes.Equal(got, want) {
		t.Errorf("%s is out of date; run make generate", target)
	}
}
