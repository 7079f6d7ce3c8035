package pagewarden

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "pagewarden/pagewardenv1"
)

// EachScan calls visit with each scan that meets the filter, which may be nil, newest first, until
// visit fails.
func (c *Client) EachScan(ctx context.Context, filter *pb.ListScansRequest, visit func(*pb.ScanSummary) error) error {
	request := &pb.ListScansRequest{}
	proto.Merge(request, filter)
	return each(ctx, c.ListScans, request, &request.PageToken, (*pb.ListScansResponse).GetScans, visit)
}

// EachWorklist calls visit with each worklist that meets the filter, which may be nil, newest first,
// until visit fails.
func (c *Client) EachWorklist(ctx context.Context, filter *pb.ListWorklistsRequest, visit func(*pb.Worklist) error) error {
	request := &pb.ListWorklistsRequest{}
	proto.Merge(request, filter)
	return each(ctx, c.ListWorklists, request, &request.PageToken, (*pb.ListWorklistsResponse).GetWorklists, visit)
}

// EachJournalEntry calls visit with each request that the filter's scan sent and that meets the
// filter, oldest first, until visit fails.
func (c *Client) EachJournalEntry(ctx context.Context, filter *pb.ReadJournalRequest, visit func(*pb.JournalEntry) error) error {
	request := &pb.ReadJournalRequest{}
	proto.Merge(request, filter)
	return each(ctx, c.ReadJournal, request, &request.PageToken, (*pb.ReadJournalResponse).GetEntries, visit)
}

// EachSource calls visit with each of the caller's sources whose name or description has every word
// of search, until visit fails.
func (c *Client) EachSource(ctx context.Context, search string, visit func(*pb.SourceInfo) error) error {
	request := &pb.ListSourcesRequest{Search: search}
	return each(ctx, c.ListSources, request, &request.PageToken, (*pb.ListSourcesResponse).GetSources, visit)
}

// EachGap calls visit with each walk of a scan that failed or is unproven, the failed ones first,
// until visit fails.
func (c *Client) EachGap(ctx context.Context, scanID string, visit func(*pb.Gap) error) error {
	request := &pb.ListGapsRequest{ScanId: scanID}
	return each(ctx, c.ListGaps, request, &request.PageToken, (*pb.ListGapsResponse).GetGaps, visit)
}

// each follows page tokens, which it writes to the request through token. A page may be empty and
// still have a next one.
func each[Request any, Page interface{ GetNextPageToken() string }, Entry any](ctx context.Context,
	list func(context.Context, Request, ...grpc.CallOption) (Page, error), request Request, token *string,
	entries func(Page) []Entry, visit func(Entry) error) error {
	for {
		page, err := list(ctx, request)
		if err != nil {
			return err
		}
		for _, entry := range entries(page) {
			if err := visit(entry); err != nil {
				return err
			}
		}
		if *token = page.GetNextPageToken(); *token == "" {
			return nil
		}
	}
}
