// A client that was set up wrongly says what to do, against the real service.
package scenarios

import (
	"crypto/tls"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pagewarden"
	pb "pagewarden/pagewardenv1"
)

func says(t *testing.T, err error, advice string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), advice) {
		t.Fatalf("got %v, want an error that says %q", err, advice)
	}
}

func TestWrongConnections(t *testing.T) {
	for _, c := range []struct {
		address string
		tls     *tls.Config
		advice  string
	}{
		{"CLOSED_ADDRESS", nil, "nothing is listening at " + setting("CLOSED_ADDRESS")},
		{"PLAIN_ADDRESS", &tls.Config{}, "leave Options.TLS nil"},
		{"ADDRESS", nil, "set Options.TLS"},
		{"ADDRESS", &tls.Config{}, "Options.TLS.RootCAs"},
	} {
		// The name has a second address, at which nothing listens.
		address := strings.Replace(setting(c.address), "localhost", "127.0.0.1", 1)
		client := must(pagewarden.Dial(address, pagewarden.Options{TLS: c.tls, Patience: -1}))
		_, err := client.Scan(ctx, from("projects", nil))
		client.Close()
		equal(t, status.Code(err), codes.Unavailable)
		says(t, err, c.advice)
	}
}

func TestLocalhostIsNotSaidToBeDown(t *testing.T) {
	client := must(pagewarden.Dial(setting("ADDRESS"), pagewarden.Options{Patience: -1}))
	defer client.Close()
	_, err := client.Scan(ctx, from("projects", nil))
	says(t, err, "set Options.TLS")
}

func TestURLIsRefused(t *testing.T) {
	_, err := pagewarden.Dial("http://"+setting("PLAIN_ADDRESS"), pagewarden.Options{})
	says(t, err, `with no "http://"`)
}

func TestNoToken(t *testing.T) {
	_, err := dial(t, setting("ADDRESS"), "").Scan(ctx, from("projects", nil))
	equal(t, pagewarden.ReasonOf(err), pb.ErrorReason_ERROR_REASON_UNAUTHENTICATED)
	says(t, err, "set Options.Token")
}
