package pagewarden

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	pb "pagewarden/pagewardenv1"
)

// Record is one record of a scan. In a scan of many walks an Id can repeat, and the JSON's
// "_params" tells the walks apart.
type Record struct{ *pb.ScanRecord }

// Decode unmarshals the record's JSON into v. A number that lands in an `any` becomes a
// json.Number, since a float64 would round a large integer.
func (r Record) Decode(v any) error { return decode(r.Json, v) }

func decode(text string, v any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(v)
}

// Limit returns a pointer to value, for a field of a Budget.
func Limit[T int32 | int64 | float64](value T) *T { return &value }

// Values returns the values of one parameter, for a Query's Each.
func Values(values ...string) *pb.Values { return &pb.Values{Values: values} }

// Scan reads a scan's records in the manner of bufio.Scanner, and is for one goroutine.
type Scan struct {
	ID string

	client     *Client
	ref        string
	resumeRef  string
	confirmRef string
	waiting    []*pb.ScanRecord
	repeats    int // How many of waiting, from the first on, were sent before.
	repeated   bool
	record     Record
	status     *pb.ScanStatus
	err        error
}

// Scan starts a scan.
func (c *Client) Scan(ctx context.Context, request *pb.StartScanRequest) (*Scan, error) {
	reply, err := c.StartScan(ctx, request)
	if err != nil {
		return nil, err
	}
	return &Scan{ID: reply.ScanId, client: c, ref: reply.NextRef}, nil
}

// Open reads a scan that the caller started earlier, from its first record.
func (c *Client) Open(ctx context.Context, scanID string) (*Scan, error) {
	scan := &Scan{ID: scanID, client: c}
	report, err := scan.Report(ctx)
	if err != nil {
		return nil, err
	}
	if report.FirstRef == "" {
		return nil, errors.New("pagewarden: only the owner of a scan can read its records")
	}
	scan.ref = report.FirstRef
	return scan, nil
}

// OpenAt reads a scan that the caller started earlier from a reference, such as its report's
// UnreadRef.
func (c *Client) OpenAt(ctx context.Context, scanID, ref string) (*Scan, error) {
	if ref == "" {
		return c.Open(ctx, scanID)
	}
	return &Scan{ID: scanID, client: c, ref: ref}, nil
}

// CollectAll returns every record that the query keeps, or a *PartialScanError unless the scan is
// exhaustive.
func (c *Client) CollectAll(ctx context.Context, request *pb.StartScanRequest) ([]Record, error) {
	scan, err := c.Scan(ctx, request)
	if err != nil {
		return nil, err
	}
	var records []Record
	for scan.advance(ctx) {
		records = append(records, scan.Record())
	}
	if scan.Err() != nil {
		return nil, scan.Err()
	}
	if scan.Status().GetExhaustive() {
		scan.confirm(ctx)
		return records, nil
	}
	report, err := scan.Report(ctx)
	if err != nil {
		return nil, err
	}
	if ref := scan.confirmRef; ref != "" {
		scan.confirm(ctx)
		// The report goes out with the records, so it must stand after them, whatever fails now.
		if later, err := scan.Report(ctx); err == nil {
			report = later
		}
		report.UnreadRef, report.RecordsUnconfirmed = ref, 0
	}
	return nil, &PartialScanError{Report: report, Records: records, Scan: scan}
}

// Next moves to the next record. It returns false when a call fails, after which it can be called
// again, or when the scan has stopped: Status then says whether the records were all there are.
func (s *Scan) Next(ctx context.Context) bool {
	if s.advance(ctx) {
		return true
	}
	if s.err == nil {
		s.confirm(ctx)
	}
	return false
}

// confirm tells the service that the application has taken the last reply's records.
func (s *Scan) confirm(ctx context.Context) {
	if s.confirmRef != "" {
		// If this fails, at worst a later reader gets them again.
		_, _ = s.client.NextPage(ctx, &pb.NextPageRequest{Ref: s.confirmRef, ConfirmOnly: true})
		s.confirmRef = ""
	}
}

func (s *Scan) advance(ctx context.Context) bool {
	s.err = nil
	for len(s.waiting) == 0 {
		if s.ref == "" {
			return false
		}
		page, err := s.client.NextPage(ctx, &pb.NextPageRequest{Ref: s.ref})
		if err != nil {
			s.err = err
			return false
		}
		s.waiting, s.ref, s.resumeRef, s.status = page.Records, page.NextRef, page.ResumeRef, page.Status
		s.confirmRef, s.repeats = page.ConfirmRef, int(page.RecordsRepeated)
	}
	s.repeated, s.repeats = s.repeats > 0, s.repeats-1
	s.record, s.waiting = Record{s.waiting[0]}, s.waiting[1:]
	return true
}

// Record returns the record that Next moved to.
func (s *Scan) Record() Record { return s.record }

// Repeated reports whether the service sent that record before, so that this or another reader may
// have had it already.
func (s *Scan) Repeated() bool { return s.repeated }

// Err returns the failure of the last Next, if any.
func (s *Scan) Err() error { return s.err }

// Status is as of the last reply that Next read, and nil before the first and after Resume.
func (s *Scan) Status() *pb.ScanStatus { return s.status }

// Report states what was asked, what was seen and what was not inspected.
func (s *Scan) Report(ctx context.Context) (*pb.ScanReport, error) {
	reply, err := s.client.Report(ctx, &pb.ReportRequest{ScanId: s.ID})
	return reply.GetReport(), err
}

// Resume continues a scan whose stop is resumable, and Next goes on where it left off. The budget
// may be nil and holds new totals; raising one needs a purpose. After INCOMPLETE_COVERAGE, only
// the walks that failed are tried again.
func (s *Scan) Resume(ctx context.Context, budget *pb.Budget, purpose string) error {
	request := &pb.ResumeScanRequest{ScanId: s.ID, Budget: budget, Purpose: purpose}
	if _, err := s.client.ResumeScan(ctx, request); err != nil {
		return err
	}
	if s.ref == "" {
		s.ref = s.resumeRef
	}
	s.status = nil
	return nil
}

// Cancel stops the scan for good. What it collected stays readable.
func (s *Scan) Cancel(ctx context.Context) (*pb.ScanStatus, error) {
	reply, err := s.TryCancel(ctx)
	return reply.GetStatus(), err
}

// TryCancel is like Cancel, with AlreadyStopped to say that it came too late to change anything.
func (s *Scan) TryCancel(ctx context.Context) (*pb.CancelScanResponse, error) {
	return s.client.CancelScan(ctx, &pb.CancelScanRequest{ScanId: s.ID})
}

// Watch calls visit with a scan's status now and after each change, until the scan stops or visit
// fails. It reconnects after Unavailable, so a status may come twice.
func (c *Client) Watch(ctx context.Context, scanID string, visit func(*pb.ScanStatus) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	retry := retrier{patience: c.options.Patience}
	for {
		stream, err := c.WatchScan(ctx, &pb.WatchScanRequest{ScanId: scanID})
		for err == nil {
			var reply *pb.WatchScanResponse
			if reply, err = stream.Recv(); err == nil {
				retry = retrier{patience: c.options.Patience}
				if err := visit(reply.Status); err != nil {
					return err
				}
			}
		}
		if err == io.EOF {
			return nil
		}
		if !retry.again(ctx, err) {
			return c.typed(ctx, err)
		}
	}
}
