package certs

import (
	"bytes"
	"maps"
	"slices"
	"testing"
	"time"
)

func TestRenew(t *testing.T) {
	const host, day = "farrier.farrier-system.svc", 24 * time.Hour
	now := time.Now()
	issued, err := renew(nil, host, now)
	if err != nil || !serves(issued, host, now) {
		t.Fatalf("a first certificate does not serve: %v", err)
	}
	pair, all := []string{"tls.crt", "tls.key"}, []string{"ca.crt", "ca.key", "tls.crt", "tls.key"}
	for name, tc := range map[string]struct {
		broken, host string
		later        time.Duration
		replaced     []string
	}{
		"in its prime":       {host: host, later: 270 * day},
		"near its end":       {host: host, later: 280 * day, replaced: pair},
		"for another name":   {host: "farrier.other.svc", replaced: pair},
		"with a broken key":  {host: host, broken: "tls.key", replaced: pair},
		"with no signer":     {host: host, broken: "ca.key", replaced: all[:2]},
		"with no bundle":     {host: host, broken: "ca.crt", replaced: all},
		"with an old signer": {host: host, later: 9 * 365 * day, replaced: all},
	} {
		before := maps.Clone(issued)
		before[tc.broken] = []byte("broken")
		after, err := renew(before, tc.host, now.Add(tc.later))
		replaced := slices.DeleteFunc(slices.Clone(all), func(key string) bool { return bytes.Equal(before[key], after[key]) })
		if err != nil || !slices.Equal(replaced, tc.replaced) || !serves(after, tc.host, now) {
			t.Errorf("%s: replaced %v, want %v; error %v", name, replaced, tc.replaced, err)
		}
		if tc.broken != bundleKey && !bytes.Contains(after[bundleKey], issued[bundleKey]) {
			t.Errorf("%s: the old authority is no longer trusted", name)
		}
	}
}
