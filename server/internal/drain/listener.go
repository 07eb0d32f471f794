package drain

import (
	"errors"
	"net"
	"os"
	"time"
)

const (
	// lull is the pause in new connections that shows the backlog to be empty.
	lull = 100 * time.Millisecond
	// maxHold ends the wait for a lull.
	maxHold = time.Second
)

var errDrained = errors.New("the listener is drained")

// listener empties its backlog before it closes, since closing resets whatever
// is there, and those clients have already sent their requests.
type listener struct {
	*net.TCPListener
	closed bool
	held   []net.Conn
}

// closeIn may be called while Accept waits.
func (l *listener) closeIn(delay time.Duration) {
	_ = l.SetDeadline(time.Now().Add(delay)) // fails only once closed
}

func (l *listener) Accept() (net.Conn, error) {
	if !l.closed {
		conn, err := l.TCPListener.Accept()
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return conn, err
		}
		l.takeBacklog()
	}
	if len(l.held) == 0 {
		return nil, errDrained
	}
	conn := l.held[0]
	l.held = l.held[1:]
	return conn, nil
}

// takeBacklog serves nothing until it has closed the port, so that no client
// gets its answer and dials again in the meantime.
func (l *listener) takeBacklog() {
	// On a busy machine a deadline can pass with connections waiting, so it takes two lulls.
	lulls := 0
	for end := time.Now().Add(maxHold); lulls < 2 && time.Now().Before(end); {
		_ = l.SetDeadline(time.Now().Add(lull))
		conn, err := l.TCPListener.Accept()
		if err != nil {
			lulls++
			continue
		}
		l.held, lulls = append(l.held, conn), 0
	}
	_ = l.Close()
	l.closed = true
}
