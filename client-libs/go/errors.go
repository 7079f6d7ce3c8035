package pagewarden

import (
	"context"
	"errors"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "pagewarden/pagewardenv1"
)

// Error is a call that failed. A scan that ends early is not one: its status says why.
type Error struct {
	Code codes.Code
	// Reason is UNSPECIFIED if the failure was not the service's own, such as a lost connection.
	Reason    pb.ErrorReason
	Recovery  pb.Recovery
	Retryable bool
	// RetryAfter is zero unless the service said how long to wait.
	RetryAfter time.Duration

	status *status.Status
	cause  error
	advice string
}

func (e *Error) Error() string {
	message := e.status.Message()
	if message == "" {
		message = e.Code.String()
	}
	if e.advice != "" {
		return "pagewarden: " + e.advice + " (" + message + ")"
	}
	return "pagewarden: " + message
}

// GRPCStatus lets status.Code and status.FromError read the error.
func (e *Error) GRPCStatus() *status.Status { return e.status }

// Unwrap returns the context's error if the context had ended.
func (e *Error) Unwrap() error { return e.cause }

// ReasonOf returns the Reason of the *Error in err's chain, or UNSPECIFIED.
func ReasonOf(err error) pb.ErrorReason {
	var failure *Error
	if errors.As(err, &failure) {
		return failure.Reason
	}
	return pb.ErrorReason_ERROR_REASON_UNSPECIFIED
}

// PartialScanError is CollectAll's refusal to pass a part off as the whole.
type PartialScanError struct {
	Report  *pb.ScanReport
	Records []Record
	// Scan stands after Records, ready for Resume.
	Scan *Scan
}

func (e *PartialScanError) Error() string {
	return "pagewarden: " + e.Report.GetStatus().GetClaim()
}

// PartialAnswerError means that a table was not exhaustive, so rows of Answer may be missing, or
// wrongly present.
type PartialAnswerError struct{ Answer Answer }

func (e *PartialAnswerError) Error() string { return "pagewarden: " + e.Answer.GetClaim() }

// BlockedError means that a worklist has items waiting and cannot hand them out soon.
type BlockedError struct {
	Obstacle   string
	RetryAfter time.Duration
}

func (e *BlockedError) Error() string { return "pagewarden: " + e.Obstacle }

func (c *Client) typed(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	s := status.Convert(err)
	failure := &Error{Code: s.Code(), Retryable: s.Code() == codes.Unavailable, status: s, cause: ctx.Err()}
	for _, detail := range s.Details() {
		switch d := detail.(type) {
		case *errdetails.ErrorInfo:
			if d.Domain == "pagewarden" {
				failure.Reason = pb.ErrorReason(pb.ErrorReason_value["ERROR_REASON_"+d.Reason])
				failure.Recovery = pb.Recovery(pb.Recovery_value["RECOVERY_"+d.Metadata["recovery"]])
				failure.Retryable = d.Metadata["retryable"] == "true"
			}
		case *errdetails.RetryInfo:
			failure.RetryAfter = d.RetryDelay.AsDuration()
		}
	}
	failure.advice = c.advice(failure)
	return failure
}
