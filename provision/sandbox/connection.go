package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/ocm"
)

// No resolver answers for .invalid, so a client that misses the Transport
// reaches nothing.
const (
	awsHost = "aws.sandbox.invalid"
	ocmHost = "ocm.sandbox.invalid"
	ssoHost = "sso.sandbox.invalid"
)

// The sandbox's URLs, which only a Connection's Transport can reach. They name
// no port, so they stay true from one process to the next. AWSEndpoint serves
// every AWS service and region; S3 must use path-style addressing.
const (
	AWSEndpoint = "http://" + awsHost
	OCMURL      = "http://" + ocmHost
	OCMTokenURL = "http://" + ssoHost + ocm.TokenPath
)

// Connection is a way to reach a sandbox.
type Connection struct {
	transport *http.Transport
	// own is nil when another process hosts the sandbox.
	own *host
}

// Connect uses the sandbox being served for options.Dir, at that server's
// speed and latency. If there is none, it hosts one until Close.
func Connect(options Options) (*Connection, error) {
	s, err := Open(options)
	if err != nil {
		return nil, err
	}
	c := &Connection{}
	address, err := servedAddress(options.Dir)
	if errors.Is(err, ErrNotServed) {
		if c.own, err = s.listen(context.Background()); err == nil {
			address = c.own.address
		}
	}
	if err != nil {
		return nil, err
	}
	c.transport = &http.Transport{
		MaxIdleConnsPerHost: 128,
		IdleConnTimeout:     30 * time.Second,
		DialContext: func(ctx context.Context, _, target string) (net.Conn, error) {
			switch target {
			case awsHost + ":80", ocmHost + ":80", ssoHost + ":80":
				return new(net.Dialer).DialContext(ctx, "tcp4", address)
			}
			return nil, fmt.Errorf("refusing to connect to %s: it is not part of the sandbox", target)
		},
	}
	return c, nil
}

// Transport carries requests for the sandbox's URLs, and refuses all others.
// It uses no proxy.
func (c *Connection) Transport() http.RoundTripper { return c.transport }

// Close stops the sandbox if this Connection hosts it.
func (c *Connection) Close() error {
	c.transport.CloseIdleConnections()
	if c.own == nil {
		return nil
	}
	return c.own.close()
}
