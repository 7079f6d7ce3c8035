module pagewarden

go 1.19

// The error details come from whichever genproto module gRPC brings. Naming one here would make
// the import ambiguous in programs that use the other.
require (
	google.golang.org/grpc v1.33.3
	google.golang.org/protobuf v1.28.1
)
