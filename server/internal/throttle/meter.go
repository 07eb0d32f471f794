package throttle

import "io"

// Held is the bytes that all meters hold.
func (t *Throttle) Held() int {
	return int(t.held.Load())
}

// Meter starts counting the bytes of one request, which reads its body through it.
func (t *Throttle) Meter(body io.Reader) *Meter {
	return &Meter{body: body, throttle: t}
}

// Meter holds a request's bytes until it is closed. Past the limit, it returns ErrBusy.
type Meter struct {
	body     io.Reader
	throttle *Throttle
	held     int
}

func (m *Meter) Read(p []byte) (int, error) {
	n, err := m.body.Read(p)
	if !m.resize(m.held + n) {
		return 0, ErrBusy
	}
	return n, err
}

// Answer holds an answer in place of the body, since a small body can have a
// large one. An answer past the limit needs all of it.
func (m *Meter) Answer(size int) error {
	if !m.resize(min(size, m.throttle.limits.Held)) {
		return ErrBusy
	}
	return nil
}

// Close gives the bytes back, and leaves the body itself open.
func (m *Meter) Close() error {
	m.resize(0)
	return nil
}

func (m *Meter) resize(size int) bool {
	more := int64(size - m.held)
	if total := m.throttle.held.Add(more); more > 0 && total > int64(m.throttle.limits.Held) {
		m.throttle.held.Add(-more)
		return false
	}
	m.held = size
	return true
}
