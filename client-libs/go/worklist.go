package pagewarden

import (
	"context"
	"time"

	pb "pagewarden/pagewardenv1"
)

// Receipt says what became of an item.
type Receipt struct {
	Outcome pb.Outcome
	Note    string
}

// WorkThrough claims items, calls act on each and files its receipt, until none is waiting. If act
// fails, so does WorkThrough, and the items claimed but not receipted are left to fall into doubt.
// It waits out an obstacle of up to a minute, and returns a *BlockedError for any other.
func (c *Client) WorkThrough(ctx context.Context, request *pb.ClaimItemsRequest,
	act func(*pb.Item) (Receipt, error)) (*pb.ItemCounts, error) {
	for {
		claim, err := c.ClaimItems(ctx, request)
		if err != nil {
			return nil, err
		}
		if len(claim.Items) == 0 {
			if claim.Counts.GetWaiting() == 0 {
				return claim.Counts, nil
			}
			wait := claim.RetryAfter.AsDuration()
			if claim.Obstacle != "" && (wait == 0 || wait > time.Minute) {
				return nil, &BlockedError{Obstacle: claim.Obstacle, RetryAfter: wait}
			}
			if err := sleep(ctx, wait); err != nil {
				return nil, err
			}
		}
		for _, item := range claim.Items {
			receipt, err := act(item)
			if err != nil {
				return nil, err
			}
			_, err = c.FileReceipt(ctx, &pb.FileReceiptRequest{
				WorklistId: request.WorklistId,
				Id:         item.Id,
				ClaimToken: item.ClaimToken,
				Outcome:    receipt.Outcome,
				Note:       receipt.Note,
			})
			if err != nil {
				return nil, err
			}
		}
	}
}
