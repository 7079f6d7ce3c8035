// Finding scans and worklists, against the real service.
package scenarios

import (
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"pagewarden"
	pb "pagewarden/pagewardenv1"
)

// newUser sees no scan of another test's.
func newUser(t *testing.T) *pagewarden.Client { return must(as(t, "AGENT").ForEndUser(t.Name(), nil)) }

func finished(t *testing.T, client *pagewarden.Client, request *pb.StartScanRequest) string {
	scan := must(client.Scan(ctx, request))
	read(t, scan)
	return scan.ID
}

func TestFiltersAndCounts(t *testing.T) {
	client := newUser(t)
	partial := finished(t, client, from("projects", pages(1)))
	labelled := with("throttling", "key", t.Name())
	labelled.Label = "found"
	throttled := finished(t, client, labelled)
	found := func(filter *pb.ListScansRequest) (ids []string) {
		equal(t, client.EachScan(ctx, filter, func(scan *pb.ScanSummary) error {
			ids = append(ids, scan.ScanId)
			return nil
		}), nil)
		return ids
	}

	equal(t, found(&pb.ListScansRequest{Verdict: pb.Verdict_VERDICT_PARTIAL}), []string{partial})
	equal(t, found(&pb.ListScansRequest{Throttled: true}), []string{throttled})
	equal(t, found(&pb.ListScansRequest{Search: "found"}), []string{throttled})
	equal(t, found(&pb.ListScansRequest{Since: timestamppb.New(time.Now().Add(time.Hour))}), nil)
	all := must(client.CountScans(ctx, &pb.CountScansRequest{})).All
	equal(t, []int32{all.Total, all.Partial, all.Throttled}, []int32{2, 1, 1})
}

func TestJournalFilters(t *testing.T) {
	client := newUser(t)
	id := finished(t, client, with("throttling", "key", t.Name()))
	sequences := func(filter *pb.ReadJournalRequest) (found []int32) {
		filter.ScanId, filter.PageSize = id, 1
		equal(t, client.EachJournalEntry(ctx, filter, func(entry *pb.JournalEntry) error {
			found = append(found, entry.Sequence)
			return nil
		}), nil)
		return found
	}
	equal(t, sequences(&pb.ReadJournalRequest{FailedOnly: true}), []int32{2})
	equal(t, sequences(&pb.ReadJournalRequest{FromSequence: 3}), []int32{3, 4})
}

func TestApprovalQueue(t *testing.T) {
	client := newUser(t)
	seal := func(job string) string {
		request := &pb.SealWorklistRequest{ScanId: finished(t, client, from("projects", pages(1))), Job: job}
		return must(client.SealWorklist(ctx, request)).Worklist.WorklistId
	}
	waiting := func() (ids []string) {
		filter := &pb.ListWorklistsRequest{AwaitsApproval: true, PageSize: 1}
		equal(t, client.EachWorklist(ctx, filter, func(worklist *pb.Worklist) error {
			ids = append(ids, worklist.WorklistId)
			return nil
		}), nil)
		return ids
	}
	older, newer := seal("older"), seal("newer")
	equal(t, waiting(), []string{newer, older})

	approver, approval := as(t, "APPROVER"), &pb.ApproveWorklistRequest{WorklistId: older}
	equal(t, must(approver.ApproveWorklist(ctx, approval)).AlreadyApproved, false)
	equal(t, must(approver.ApproveWorklist(ctx, approval)).AlreadyApproved, true)
	equal(t, waiting(), []string{newer})
}
