// Package pagewarden is a client for Pagewarden, which pages through REST APIs for AI agents.
// Its requests and replies are the messages of package pagewardenv1.
package pagewarden

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/hex"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "pagewarden/pagewardenv1"
)

// Without a scheme, gRPC would connect to just one of a host's addresses.
const resolveAll = "dns:///"

// Options configure a Client. The zero value connects in plain text with no token.
type Options struct {
	Token string
	// TLS turns TLS on. An empty Config trusts the system's roots.
	TLS *tls.Config
	// Timeout limits each attempt at a call, except a watch. One minute if zero.
	Timeout time.Duration
	// Patience is how long a call that is safe to repeat is repeated while it fails with
	// Unavailable. Ten seconds if zero; negative turns repeating off.
	Patience time.Duration
}

// Client is safe for concurrent use. Every RPC is one of its methods and, but for the raw
// WatchScan stream, is repeated where that is safe and fails with an *Error.
type Client struct {
	pb.ScanServiceClient
	pb.WorklistServiceClient
	conn    *grpc.ClientConn
	borrows bool // conn is another client's.
	options Options
}

// Dial returns a client for "host:port" without waiting for the connection. Calls take turns
// among the addresses that the host resolves to.
func Dial(address string, options Options) (*Client, error) {
	if err := checkAddress(address); err != nil {
		return nil, err
	}
	if options.Timeout == 0 {
		options.Timeout = time.Minute
	}
	if options.Patience == 0 {
		options.Patience = 10 * time.Second
	}
	security := grpc.WithInsecure()
	if options.TLS != nil {
		security = grpc.WithTransportCredentials(credentials.NewTLS(options.TLS))
	}
	// gRPC's own pauses between connection attempts soon outlast the patience.
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = 100*time.Millisecond, 2*time.Second

	if !strings.Contains(address, "://") && !strings.HasPrefix(address, "unix:") {
		address = resolveAll + address
	}

	c := &Client{options: options}
	conn, err := grpc.Dial(address, security, grpc.WithNoProxy(),
		grpc.WithDisableServiceConfig(), // Spares a lookup of TXT records.
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 20 * time.Second}),
		grpc.WithUnaryInterceptor(c.call), grpc.WithStreamInterceptor(c.stream))
	if err != nil {
		return nil, err
	}
	c.conn = conn
	c.ScanServiceClient = pb.NewScanServiceClient(conn)
	c.WorklistServiceClient = pb.NewWorklistServiceClient(conn)
	return c, nil
}

// Close ends the connection. Scans live on in the service.
func (c *Client) Close() error {
	if c.borrows {
		return nil
	}
	return c.conn.Close()
}

func (c *Client) call(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	retry := retrier{patience: c.options.Patience}
	switch r := request.(type) {
	case *pb.ClaimItemsRequest, *pb.SettleItemRequest:
		// The first attempt may have taken effect, and a second would take another.
		retry.patience = -1
	case *pb.NextPageRequest:
		// A confirmation is not worth holding up a read that has finished.
		if r.GetConfirmOnly() {
			retry.patience = -1
		}
	case startsScans:
		var err error
		if request, err = withRequestID(r); err != nil {
			return err
		}
	}
	for {
		attempt, cancel := context.WithTimeout(c.authorize(ctx), c.options.Timeout)
		err := invoke(attempt, method, request, reply, conn, options...)
		cancel()
		if !retry.again(ctx, err) {
			return c.typed(ctx, err)
		}
	}
}

func (c *Client) stream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn,
	method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	return open(c.authorize(ctx), desc, conn, method, options...)
}

func (c *Client) authorize(ctx context.Context) context.Context {
	if c.options.Token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+c.options.Token)
}

// startsScans is a request that a request id makes safe to repeat.
type startsScans interface {
	proto.Message
	GetRequestId() string
}

// withRequestID copies, so that a request can start many scans.
func withRequestID(request startsScans) (proto.Message, error) {
	if !request.ProtoReflect().IsValid() || request.GetRequestId() != "" {
		return request, nil
	}
	var id [16]byte
	if _, err := rand.Read(id[:]); err != nil {
		return nil, err
	}
	clone := proto.Clone(request).ProtoReflect()
	field := clone.Descriptor().Fields().ByName("request_id")
	clone.Set(field, protoreflect.ValueOfString(hex.EncodeToString(id[:])))
	return clone.Interface(), nil
}

// retrier paces the attempts at one call. Its patience runs from the first failure.
type retrier struct {
	patience time.Duration
	pause    time.Duration
	giveUp   time.Time
}

// again reports whether err calls for another attempt, and waits until that is due.
func (r *retrier) again(ctx context.Context, err error) bool {
	if status.Code(err) != codes.Unavailable {
		return false
	}
	if r.pause == 0 {
		r.pause, r.giveUp = 50*time.Millisecond, time.Now().Add(r.patience)
	} else if r.pause *= 2; r.pause > time.Second {
		r.pause = time.Second
	}
	return time.Now().Add(r.pause).Before(r.giveUp) && sleep(ctx, r.pause) == nil
}

func sleep(ctx context.Context, duration time.Duration) error {
	timer := time.NewTimer(duration)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
