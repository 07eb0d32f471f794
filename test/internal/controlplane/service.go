package controlplane

import (
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"testing"
)

// service stands in for kube-proxy: each connection goes to a living replica.
type service struct {
	listener net.Listener

	mu       sync.Mutex
	backends []string
	open     map[net.Conn]bool
}

func startService(tb testing.TB) *service {
	listener, err := net.Listen("tcp", loopback+":0")
	Must(tb, err)
	tb.Cleanup(func() { listener.Close() })
	s := &service{listener: listener, open: map[net.Conn]bool{}}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.forward(conn)
		}
	}()
	return s
}

func (s *service) add(address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backends = append(s.backends, address)
}

// remove also ends every connection, so that the caller picks a replica anew.
func (s *service) remove(address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backends = slices.DeleteFunc(s.backends, func(backend string) bool { return backend == address })
	for conn := range s.open {
		conn.Close()
	}
	clear(s.open)
}

func (s *service) forward(conn net.Conn) {
	defer conn.Close()
	backend := s.dial()
	if backend == nil {
		return
	}
	go func() {
		defer backend.Close()
		_, _ = io.Copy(backend, conn)
	}()
	_, _ = io.Copy(conn, backend)
}

// dial forgets the replicas that have ended.
func (s *service) dial() net.Conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.backends) > 0 {
		i := rand.IntN(len(s.backends))
		if conn, err := net.Dial("tcp", s.backends[i]); err == nil {
			s.open[conn] = true
			return conn
		}
		s.backends = slices.Delete(s.backends, i, i+1)
	}
	return nil
}
