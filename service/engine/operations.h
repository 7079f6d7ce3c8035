// Every RPC, free of any transport. The .proto files say what each does.
#pragma once

#include "pagewarden/v1/scan_service.pb.h"
#include "pagewarden/v1/worklist_service.pb.h"
#include "service/engine/engine.h"

namespace pagewarden::engine {

// scan_control.cc
Result<v1::StartScanResponse> StartScan(Engine& engine, const Call& call,
                                        const v1::StartScanRequest& request);
Result<v1::ResumeScanResponse> ResumeScan(Engine& engine, const Call& call,
                                          const v1::ResumeScanRequest& request);
Result<v1::CancelScanResponse> CancelScan(Engine& engine, const Call& call,
                                          const v1::CancelScanRequest& request);

// scan_records.cc
Result<v1::NextPageResponse> NextPage(Engine& engine, const Call& call,
                                      const v1::NextPageRequest& request);
Result<v1::GetRecordsResponse> GetRecords(Engine& engine, const Call& call,
                                          const v1::GetRecordsRequest& request);

// scan_views.cc
Result<v1::ReportResponse> Report(Engine& engine, const Call& call,
                                  const v1::ReportRequest& request);
Result<v1::ReadJournalResponse> ReadJournal(Engine& engine, const Call& call,
                                            const v1::ReadJournalRequest& request);
Result<v1::ListGapsResponse> ListGaps(Engine& engine, const Call& call,
                                      const v1::ListGapsRequest& request);

// ask.cc
Result<v1::AskResponse> Ask(Engine& engine, const Call& call, const v1::AskRequest& request);

// diff_scans.cc
Result<v1::DiffScansResponse> DiffScans(Engine& engine, const Call& call,
                                        const v1::DiffScansRequest& request);

// caller_views.cc
Result<v1::DescribeSourceResponse> DescribeSource(Engine& engine, const Call& call,
                                                  const v1::DescribeSourceRequest& request);
Result<v1::ListSourcesResponse> ListSources(Engine& engine, const Call& call,
                                            const v1::ListSourcesRequest& request);
Result<v1::GetCallerResponse> GetCaller(Engine& engine, const Call& call,
                                        const v1::GetCallerRequest& request);

// scan_listing.cc
Result<v1::ListScansResponse> ListScans(Engine& engine, const Call& call,
                                        const v1::ListScansRequest& request);
Result<v1::CountScansResponse> CountScans(Engine& engine, const Call& call,
                                          const v1::CountScansRequest& request);

// worklist_listing.cc
Result<v1::ListWorklistsResponse> ListWorklists(Engine& engine, const Call& call,
                                                const v1::ListWorklistsRequest& request);

// worklist_sealing.cc
Result<v1::SealWorklistResponse> SealWorklist(Engine& engine, const Call& call,
                                              const v1::SealWorklistRequest& request);

// worklist_claims.cc
Result<v1::ClaimItemsResponse> ClaimItems(Engine& engine, const Call& call,
                                          const v1::ClaimItemsRequest& request);

// worklists.cc
Result<v1::GetWorklistResponse> GetWorklist(Engine& engine, const Call& call,
                                            const v1::GetWorklistRequest& request);
Result<v1::ListItemsResponse> ListItems(Engine& engine, const Call& call,
                                        const v1::ListItemsRequest& request);
Result<v1::ApproveWorklistResponse> ApproveWorklist(Engine& engine, const Call& call,
                                                    const v1::ApproveWorklistRequest& request);
Result<v1::FileReceiptResponse> FileReceipt(Engine& engine, const Call& call,
                                            const v1::FileReceiptRequest& request);
Result<v1::SettleItemResponse> SettleItem(Engine& engine, const Call& call,
                                          const v1::SettleItemRequest& request);

}  // namespace pagewarden::engine
