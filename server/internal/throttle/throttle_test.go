package throttle

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAJobThatRunsAloneHasAllTheMemoryAndKeepsItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		throttle := New(Limits{Waiting: 2, Wait: time.Minute, Running: 2})
		given := make(chan int, 3)
		job := func(shares, of int) error {
			given <- 100 * shares / of
			time.Sleep(time.Second)
			return t.Context().Err()
		}
		go func() { _ = throttle.Run(t.Context(), job) }()
		synctest.Wait()
		go func() { _ = throttle.RunAlone(t.Context(), job) }()
		synctest.Wait()
		start := time.Now()
		if err := throttle.Run(t.Context(), job); err != nil || time.Since(start) != 3*time.Second {
			t.Errorf("the last job ended after %s with %v", time.Since(start), err)
		}
		if got := []int{<-given, <-given, <-given}; !slices.Equal(got, []int{50, 100, 50}) {
			t.Errorf("the jobs were given %v", got)
		}
	})
}

func TestAJobWaitsOnlySoLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		throttle, start := New(Limits{Waiting: 1, Wait: time.Second, Running: 1}), time.Now()
		err := throttle.Run(t.Context(), func(int, int) error {
			return throttle.Run(t.Context(), func(int, int) error { return nil })
		})
		if !errors.Is(err, ErrBusy) || time.Since(start) != time.Second {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}

func TestMetersShareTheLimit(t *testing.T) {
	throttle := New(Limits{Held: 10})
	expect := func(step string, err, want error, held int) {
		t.Helper()
		if !errors.Is(err, want) || throttle.Held() != held {
			t.Fatalf("%s: %v with %d held, want %v with %d", step, err, throttle.Held(), want, held)
		}
	}
	first, second := throttle.Meter(strings.NewReader("123456")), throttle.Meter(strings.NewReader("12345"))
	_, err := io.ReadAll(first)
	expect("the first body", err, nil, 6)
	_, err = io.ReadAll(second)
	expect("the second body", err, ErrBusy, 6)
	expect("a small answer", first.Answer(2), nil, 2)
	expect("a large answer beside it", second.Answer(99), ErrBusy, 2)
	expect("closing", first.Close(), nil, 0)
	expect("a large answer alone", second.Answer(99), nil, 10)
}
