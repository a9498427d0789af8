package sandbox

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
)

// InMemory hosts the sandbox for one Connection, without a socket. This lets a testing/synctest bubble advance its clock,
// which stops while any goroutine waits on a real socket.
func (s *Sandbox) InMemory() *Connection {
	plain, secure := newPort(80), newPort(443)
	c := &Connection{sandbox: s, own: s.hostOn(plain, secure), tlsAddress: secure.Addr().String()}
	c.dial = func(ctx context.Context, _, address string) (net.Conn, error) {
		if address == c.tlsAddress {
			return secure.dial(ctx)
		}
		return plain.dial(ctx)
	}
	c.setTransport(plain.Addr().String())
	return c
}

// port is a net.Listener in memory.
type port struct {
	number  int
	arrived chan net.Conn
	closed  chan struct{}
	closing sync.Once
}

func newPort(number int) *port {
	return &port{number: number, arrived: make(chan net.Conn), closed: make(chan struct{})}
}

func (p *port) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: p.number} }

func (p *port) Close() error {
	p.closing.Do(func() { close(p.closed) })
	return nil
}

func (p *port) Accept() (net.Conn, error) {
	select {
	case conn := <-p.arrived:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *port) dial(ctx context.Context) (net.Conn, error) {
	fromClient, toServer := net.Pipe()
	fromServer, toClient := net.Pipe()
	client, server := newSocket(fromServer, toServer), newSocket(fromClient, toClient)
	err := net.ErrClosed
	select {
	case p.arrived <- server:
		return client, nil
	case <-p.closed:
	case <-ctx.Done():
		err = ctx.Err()
	}
	return nil, errors.Join(err, client.Close(), server.Close())
}

// socket reads from one pipe and writes to another. Like a real socket, it accepts a write without waiting for the peer.
type socket struct {
	net.Conn
	queue   chan []byte
	closed  chan struct{}
	closing sync.Once
}

func newSocket(in, out net.Conn) *socket {
	s := &socket{Conn: in, queue: make(chan []byte, 64), closed: make(chan struct{})}
	go func() {
		// A write fails only if the peer has closed, which the next read reports.
		for open := true; open || len(s.queue) > 0; {
			select {
			case data := <-s.queue:
				_, _ = out.Write(data)
			case <-s.closed:
				open = false
			}
		}
		_ = out.Close()
	}()
	return s
}

func (s *socket) Write(data []byte) (int, error) {
	select {
	case s.queue <- slices.Clone(data):
		return len(data), nil
	case <-s.closed:
		return 0, net.ErrClosed
	}
}

func (s *socket) Close() error {
	s.closing.Do(func() { close(s.closed) })
	return s.Conn.Close()
}
