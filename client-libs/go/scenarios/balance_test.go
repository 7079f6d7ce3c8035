// One name with two replicas behind it, as a headless Service has.
package scenarios

import (
	"context"
	"net"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"google.golang.org/grpc"

	"pagewarden"
	pb "pagewarden/pagewardenv1"
)

// resolveTo answers this process's lookups with these addresses until the test ends.
func resolveTo(t *testing.T, addresses ...[4]byte) {
	server := must(net.ListenPacket("udp", "127.0.0.1:0"))
	go func() {
		packet := make([]byte, 1500)
		for {
			var message dnsmessage.Message
			size, asker, err := server.ReadFrom(packet)
			if err != nil || message.Unpack(packet[:size]) != nil {
				return
			}
			message.Response, message.Authoritative = true, true
			if question := message.Questions[0]; question.Type == dnsmessage.TypeA {
				for _, address := range addresses {
					message.Answers = append(message.Answers, dnsmessage.Resource{
						Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class},
						Body:   &dnsmessage.AResource{A: address},
					})
				}
			}
			server.WriteTo(must(message.Pack()), asker)
		}
	}()
	net.DefaultResolver.PreferGo = true
	net.DefaultResolver.Dial = func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", server.LocalAddr().String())
	}
	t.Cleanup(func() {
		net.DefaultResolver.PreferGo, net.DefaultResolver.Dial = false, nil
		server.Close()
	})
}

// replica lists one source, named after its own host. It returns its port.
func replica(t *testing.T, host, port string) string {
	answer := reply(&pb.ListSourcesResponse{Sources: []*pb.SourceInfo{{Name: host}}}, nil)
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		return answer(stream)
	}))
	listener := must(net.Listen("tcp", net.JoinHostPort(host, port)))
	go server.Serve(listener)
	t.Cleanup(server.Stop)
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	return port
}

func TestCallsReachEveryAddressOfAName(t *testing.T) {
	port := replica(t, "127.0.0.2", "0")
	replica(t, "127.0.0.3", port)
	resolveTo(t, [4]byte{127, 0, 0, 2}, [4]byte{127, 0, 0, 3})
	client := must(pagewarden.Dial("replicas.test:"+port, pagewarden.Options{}))
	defer client.Close()

	seen := map[string]bool{}
	for giveUp := time.Now().Add(30 * time.Second); len(seen) < 2 && time.Now().Before(giveUp); {
		seen[must(client.ListSources(ctx, &pb.ListSourcesRequest{})).Sources[0].Name] = true
	}
	equal(t, seen, map[string]bool{"127.0.0.2": true, "127.0.0.3": true})
}
