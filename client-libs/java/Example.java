import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.MetadataUtils;
import java.net.ConnectException;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import pagewarden.v1.Budget;
import pagewarden.v1.NextPageRequest;
import pagewarden.v1.NextPageResponse;
import pagewarden.v1.Query;
import pagewarden.v1.ScanRecord;
import pagewarden.v1.ScanServiceGrpc;
import pagewarden.v1.ScanServiceGrpc.ScanServiceBlockingStub;
import pagewarden.v1.ScanStatus;
import pagewarden.v1.StartScanRequest;

/** Prints a source's records through the generated stubs, and exits with 3 unless that was all. */
public final class Example {
  private Example() {}

  public static void main(String[] args) {
    String token = System.getenv("PAGEWARDEN_TOKEN");
    if (args.length != 3) {
      exit(2, "usage: PAGEWARDEN_TOKEN=TOKEN java Example HOST:PORT SOURCE MAX_PAGES");
    }
    if (token == null || token.isEmpty()) {
      exit(2, "There is no token: set PAGEWARDEN_TOKEN.");
    }
    if (args[0].matches("(?i)https?://.*")) {
      exit(2, "The address must be the service's gRPC HOST:PORT, not a URL.");
    }
    Metadata headers = new Metadata();
    headers.put(
        Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token);

    ManagedChannel channel =
        ManagedChannelBuilder.forTarget(args[0]).useTransportSecurity().build();
    ScanStatus status;
    try {
      ScanServiceBlockingStub scans =
          ScanServiceGrpc.newBlockingStub(channel)
              .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers));
      status = printRecords(scans, args[1], Integer.parseInt(args[2]));
    } catch (StatusRuntimeException failure) {
      exit(1, explain(failure, args[0]));
      return;
    } finally {
      channel.shutdownNow();
    }
    System.out.println(status.getClaim());
    // A scan that ends early is a result, not an exception, so the status must be checked.
    System.exit(status.getExhaustive() ? 0 : 3);
  }

  private static void exit(int code, String message) {
    System.err.println(message);
    System.exit(code);
  }

  /** Only a failure of the connection has a cause; the service's own messages say what to do. */
  private static String explain(StatusRuntimeException failure, String address) {
    Throwable cause = failure.getCause();
    if (cause instanceof ConnectException) {
      return "Nothing is listening at "
          + address
          + ". Start the service with \"pagewarden serve\", or correct the address.";
    }
    if (cause instanceof SSLException) {
      return "TLS with "
          + address
          + " failed. Set tls in the service's configuration, and name a private CA with"
          + " -Djavax.net.ssl.trustStore. ("
          + cause.getClass().getSimpleName()
          + ")";
    }
    return failure.getMessage();
  }

  private static ScanStatus printRecords(ScanServiceBlockingStub scans, String source, int pages) {
    StartScanRequest start =
        StartScanRequest.newBuilder()
            .setQuery(Query.newBuilder().setSource(source))
            .setBudget(Budget.newBuilder().setMaxPages(pages))
            .build();
    String ref = scans.withDeadlineAfter(1, TimeUnit.MINUTES).startScan(start).getNextRef();
    while (true) {
      NextPageRequest next = NextPageRequest.newBuilder().setRef(ref).build();
      NextPageResponse page = scans.withDeadlineAfter(1, TimeUnit.MINUTES).nextPage(next);
      for (ScanRecord record : page.getRecordsList()) {
        System.out.println(record.getJson());
      }
      // Any further call confirms these records, and System.out hides a failure to write them.
      if (System.out.checkError()) {
        throw new IllegalStateException("The records could not be written.");
      }
      ref = page.getNextRef();
      if (ref.isEmpty()) {
        confirm(scans, page.getConfirmRef());
        return page.getStatus();
      }
    }
  }

  /** Tells the service that the last reply's records have arrived. */
  private static void confirm(ScanServiceBlockingStub scans, String ref) {
    if (ref.isEmpty()) {
      return;
    }
    NextPageRequest request = NextPageRequest.newBuilder().setRef(ref).setConfirmOnly(true).build();
    try {
      scans.withDeadlineAfter(10, TimeUnit.SECONDS).nextPage(request);
    } catch (StatusRuntimeException ignored) {
      // At worst a later reader gets them again.
    }
  }
}
