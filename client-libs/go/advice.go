package pagewarden

import (
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/grpc/codes"

	pb "pagewarden/pagewardenv1"
)

var webScheme = regexp.MustCompile(`(?i)^https?://`)

func checkAddress(address string) error {
	if scheme := webScheme.FindString(address); scheme != "" {
		return fmt.Errorf(`pagewarden: the address must be "host:port" with no %q, such as "127.0.0.1:7420": `+
			"name the service's gRPC port, and set Options.TLS for TLS", scheme)
	}
	return nil
}

// advice says what to do about a failure if the client's setup may be at fault, or is empty.
func (c *Client) advice(failure *Error) string {
	if failure.Code == codes.Unauthenticated && c.options.Token == "" {
		return "this client has no token: set Options.Token"
	}
	// gRPC tells why it could not connect only in words.
	message := failure.status.Message()
	if failure.Code != codes.Unavailable || failure.Reason != pb.ErrorReason_ERROR_REASON_UNSPECIFIED ||
		!strings.Contains(message, "connection error") {
		return ""
	}
	address := strings.TrimPrefix(c.conn.Target(), resolveAll)
	// A service on 127.0.0.1 refuses at localhost's other address, whatever else is wrong.
	elsewhere := strings.HasPrefix(address, "localhost:") && strings.Contains(message, "[::1]")
	switch {
	case strings.Contains(message, "connection refused") && !elsewhere:
		return "nothing is listening at " + address + `: start the service with "pagewarden serve", or correct the address`
	case strings.Contains(message, "does not look like a TLS handshake"):
		return "the service at " + address + " does not use TLS: leave Options.TLS nil, or set tls in its configuration"
	case strings.Contains(message, "unknown authority"):
		return "the certificate of " + address + " is not trusted: if a private CA signed it, add that to Options.TLS.RootCAs"
	}
	check := "cannot connect to " + address + ": check that the service runs, with gRPC on this port"
	if c.options.TLS == nil {
		return check + ", and set Options.TLS if it uses TLS"
	}
	return check
}
