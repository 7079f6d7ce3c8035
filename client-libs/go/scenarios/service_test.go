// The scenarios that every client library passes, against the real service. Run them with dev.sh.
package scenarios

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pagewarden"
	pb "pagewarden/pagewardenv1"
)

var ctx = context.Background()

func setting(name string) string {
	value := os.Getenv("PAGEWARDEN_TEST_" + name)
	if value == "" {
		panic("run these tests with dev.sh")
	}
	return value
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func errorAs[T error](t *testing.T, err error) (target T) {
	t.Helper()
	if !errors.As(err, &target) {
		t.Fatalf("got %v, want a %T", err, target)
	}
	return target
}

func dial(t *testing.T, address, token string) *pagewarden.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(setting("CA_FILE"))))
	client := must(pagewarden.Dial(address, pagewarden.Options{Token: token, TLS: &tls.Config{RootCAs: roots}}))
	t.Cleanup(func() { client.Close() })
	return client
}

func as(t *testing.T, principal string) *pagewarden.Client {
	return dial(t, setting("ADDRESS"), setting(principal+"_TOKEN"))
}

func pages(n int32) *pb.Budget { return &pb.Budget{MaxPages: pagewarden.Limit(n)} }

func from(source string, budget *pb.Budget) *pb.StartScanRequest {
	return &pb.StartScanRequest{Query: &pb.Query{Source: source}, Budget: budget}
}

func with(source, name, value string) *pb.StartScanRequest {
	return &pb.StartScanRequest{Query: &pb.Query{Source: source, Params: map[string]string{name: value}}}
}

func span(first, last int) (ids []string) {
	for id := first; id <= last; id++ {
		ids = append(ids, fmt.Sprint(id))
	}
	return ids
}

func idsOf(records []pagewarden.Record) (ids []string) {
	for _, record := range records {
		ids = append(ids, record.Id)
	}
	return ids
}

func read(t *testing.T, scan *pagewarden.Scan) (ids []string) {
	t.Helper()
	for scan.Next(ctx) {
		ids = append(ids, scan.Record().Id)
	}
	equal(t, scan.Err(), nil)
	return ids
}

func TestCollectAll(t *testing.T) {
	equal(t, idsOf(must(as(t, "AGENT").CollectAll(ctx, from("projects", nil)))), span(1, 25))
}

func TestBudgetStop(t *testing.T) {
	records, err := as(t, "AGENT").CollectAll(ctx, from("projects", pages(2)))
	equal(t, records, nil)
	partial := errorAs[*pagewarden.PartialScanError](t, err)
	equal(t, idsOf(partial.Records), span(1, 20))
	equal(t, partial.Report.Status.Completion, pb.Completion_COMPLETION_PARTIAL)
	equal(t, partial.Report.Status.Stop.Reason, pb.StopReason_STOP_REASON_PAGE_LIMIT_EXCEEDED)

	equal(t, partial.Scan.Resume(ctx, pages(3), "the rest"), nil)
	equal(t, read(t, partial.Scan), span(21, 25))
}

func TestUnproven(t *testing.T) {
	_, err := as(t, "AGENT").CollectAll(ctx, from("unproven", nil))
	partial := errorAs[*pagewarden.PartialScanError](t, err)
	equal(t, len(partial.Records), 25)
	equal(t, partial.Report.Status.Completion, pb.Completion_COMPLETION_COMPLETE)
	equal(t, partial.Report.Status.Consistency, pb.Consistency_CONSISTENCY_UNPROVEN)
	equal(t, partial.Report.Status.Exhaustive, false)
}

func TestIterate(t *testing.T) {
	scan := must(as(t, "AGENT").Scan(ctx, with("projects", "state", "archived")))
	equal(t, read(t, scan), []string{"5", "10", "15", "20", "25"})
	equal(t, scan.Status().Exhaustive, true)
}

func unread(client *pagewarden.Client, scanID string) *pagewarden.Scan {
	report := must(client.Report(ctx, &pb.ReportRequest{ScanId: scanID})).Report
	return must(client.OpenAt(ctx, scanID, report.UnreadRef))
}

func TestReaderThatBrokeOffMissesNothing(t *testing.T) {
	client := as(t, "AGENT")
	for last, want := range map[string][2][]string{
		"13": {span(11, 25), span(11, 20)},
		"25": {span(21, 25), span(21, 25)},
	} {
		scan := must(client.Scan(ctx, from("projects", nil)))
		for scan.Next(ctx) && scan.Record().Id != last {
		}
		var ids, repeated []string
		for rest := unread(client, scan.ID); rest.Next(ctx); {
			ids = append(ids, rest.Record().Id)
			if rest.Repeated() {
				repeated = append(repeated, rest.Record().Id)
			}
		}
		equal(t, [2][]string{ids, repeated}, want)
	}
}

func TestReaderThatFinishedSeesNoRepeat(t *testing.T) {
	client := as(t, "AGENT")
	scan := must(client.Scan(ctx, from("projects", nil)))
	equal(t, read(t, scan), span(1, 25))
	equal(t, read(t, unread(client, scan.ID)), nil)
}

func TestCollectAllConfirms(t *testing.T) {
	client := as(t, "AGENT")
	must(client.CollectAll(ctx, from("numbers", nil)))
	newest := must(client.ListScans(ctx, &pb.ListScansRequest{Source: "numbers"})).Scans[0]
	equal(t, read(t, unread(client, newest.ScanId)), nil)

	_, err := client.CollectAll(ctx, from("unproven", nil))
	partial := errorAs[*pagewarden.PartialScanError](t, err)
	equal(t, read(t, unread(client, partial.Scan.ID)), nil)
	equal(t, partial.Report.UnreadRef, must(partial.Scan.Report(ctx)).UnreadRef)
}

func TestReport(t *testing.T) {
	scan := must(as(t, "AGENT").Scan(ctx, from("projects", nil)))
	read(t, scan)
	report := must(scan.Report(ctx))
	equal(t, report.Status.Progress.Pages, 3)
	equal(t, report.Status.Exhaustive && report.Status.Claim != "" && report.Text != "", true)
}

func TestResumeAndOpen(t *testing.T) {
	client := as(t, "AGENT")
	scan := must(client.Scan(ctx, from("projects", pages(1))))
	equal(t, read(t, scan), span(1, 10))
	equal(t, scan.Resume(ctx, pages(10), "the rest"), nil)
	equal(t, read(t, scan), span(11, 25))
	equal(t, read(t, must(client.Open(ctx, scan.ID))), span(1, 25))
}

func TestCancel(t *testing.T) {
	scan := must(as(t, "AGENT").Scan(ctx, from("projects", nil)))
	equal(t, must(scan.TryCancel(ctx)).AlreadyStopped, false)
	equal(t, must(scan.TryCancel(ctx)).AlreadyStopped, true)
	equal(t, must(scan.Cancel(ctx)).Stop.Reason, pb.StopReason_STOP_REASON_CANCELLED)
	equal(t, pagewarden.ReasonOf(scan.Resume(ctx, nil, "")), pb.ErrorReason_ERROR_REASON_NOT_RESUMABLE)
}

func TestTypedErrors(t *testing.T) {
	client := as(t, "AGENT")
	snapshot := from("unproven", nil)
	snapshot.Query.MinEvidence = pb.Evidence_EVIDENCE_SNAPSHOT
	for reason, request := range map[pb.ErrorReason]*pb.StartScanRequest{
		pb.ErrorReason_ERROR_REASON_SOURCE_NOT_FOUND:     from("missing", nil),
		pb.ErrorReason_ERROR_REASON_INVALID_REQUEST:      with("projects", "state", "wrong"),
		pb.ErrorReason_ERROR_REASON_SNAPSHOT_UNAVAILABLE: snapshot,
	} {
		_, err := client.Scan(ctx, request)
		equal(t, pagewarden.ReasonOf(err), reason)
		equal(t, errorAs[*pagewarden.Error](t, err).Retryable, false)
	}
}

func TestRetryDelay(t *testing.T) {
	client := as(t, "LIMITED")
	read(t, must(client.Scan(ctx, from("projects", nil))))
	_, err := client.Scan(ctx, from("projects", nil))
	failure := errorAs[*pagewarden.Error](t, err)
	equal(t, failure.Reason, pb.ErrorReason_ERROR_REASON_QUOTA_EXCEEDED)
	equal(t, failure.Recovery, pb.Recovery_RECOVERY_RETRY_LATER)
	equal(t, failure.Retryable && failure.RetryAfter > 0, true)
}

func TestBadToken(t *testing.T) {
	_, err := dial(t, setting("ADDRESS"), "wrong").Scan(ctx, from("projects", nil))
	equal(t, pagewarden.ReasonOf(err), pb.ErrorReason_ERROR_REASON_UNAUTHENTICATED)
	equal(t, status.Code(err), codes.Unauthenticated)
}

func TestLargeIntegers(t *testing.T) {
	want := []string{"9007199254740993", "18446744073709551617", "-9223372036854775809"}
	records := must(as(t, "AGENT").CollectAll(ctx, from("numbers", nil)))
	equal(t, idsOf(records), want)
	for i, record := range records {
		var fields map[string]any
		equal(t, record.Decode(&fields), nil)
		equal[any](t, fields["value"], json.Number(want[i]))
	}
}

func TestLostConnection(t *testing.T) {
	client := dial(t, setting("RELAY_ADDRESS"), setting("AGENT_TOKEN"))
	records := must(client.CollectAll(ctx, with("cut", "key", "go")))
	equal(t, idsOf(records), span(1, 25))
	var last struct{ Cuts int }
	equal(t, records[24].Decode(&last), nil)
	equal(t, last.Cuts >= 1, true)
}

func TestWorklist(t *testing.T) {
	client := as(t, "AGENT")
	scan := must(client.Scan(ctx, from("projects", pages(1))))
	read(t, scan)
	id := must(client.SealWorklist(ctx, &pb.SealWorklistRequest{ScanId: scan.ID, Job: "go"})).Worklist.WorklistId
	claim := &pb.ClaimItemsRequest{WorklistId: id, MaxItems: 3}
	var acted []string
	act := func(item *pb.Item) (pagewarden.Receipt, error) {
		acted = append(acted, item.Id)
		return pagewarden.Receipt{Outcome: pb.Outcome_OUTCOME_DONE, Note: "archived"}, nil
	}

	_, err := client.WorkThrough(ctx, claim, act)
	equal(t, pagewarden.ReasonOf(err), pb.ErrorReason_ERROR_REASON_APPROVAL_REQUIRED)
	must(as(t, "APPROVER").ApproveWorklist(ctx, &pb.ApproveWorklistRequest{WorklistId: id, Note: "enough"}))
	equal(t, must(client.WorkThrough(ctx, claim, act)).Done, 10)
	equal(t, acted, span(1, 10))
	equal(t, must(client.ListItems(ctx, &pb.ListItemsRequest{WorklistId: id})).Items[0].Note, "archived")
}

func TestList(t *testing.T) {
	client := as(t, "AGENT")
	request := from("projects", nil)
	older := must(client.Scan(ctx, request))
	newer := must(client.Scan(ctx, request))
	var ids []string
	err := client.EachScan(ctx, &pb.ListScansRequest{PageSize: 1}, func(scan *pb.ScanSummary) error {
		ids = append(ids, scan.ScanId)
		return nil
	})
	equal(t, err, nil)
	equal(t, ids[:2], []string{newer.ID, older.ID})
}

func TestWatch(t *testing.T) {
	client := as(t, "AGENT")
	request := from("slow", nil)
	request.Background = true
	var last *pb.ScanStatus
	err := client.Watch(ctx, must(client.Scan(ctx, request)).ID, func(status *pb.ScanStatus) error {
		last = status
		return nil
	})
	equal(t, err, nil)
	equal(t, last.Exhaustive, true)
}

func TestReadmeExample(t *testing.T) {
	example := exec.Command("example/example")
	example.Env = append(os.Environ(), "PAGEWARDEN_ADDRESS="+setting("ADDRESS"),
		"PAGEWARDEN_TOKEN="+setting("AGENT_TOKEN"), "SSL_CERT_FILE="+setting("CA_FILE"))
	output, err := example.CombinedOutput()
	equal(t, string(output), "20 active projects\n")
	equal(t, err, nil)
}
