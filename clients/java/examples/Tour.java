import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.BadRequest;
import com.google.rpc.ErrorInfo;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import java.util.Objects;
import sparring.Sparring;
import sparring.v1.AgentSpec;
import sparring.v1.Entry;
import sparring.v1.PracticeServiceGrpc;
import sparring.v1.Role;
import sparring.v1.ScorePracticeRequest;
import sparring.v1.SimulateRequest;
import sparring.v1.SimulationServiceGrpc;
import sparring.v1.TurnRequest;

/** A practice turn, a score, a streamed simulation and a rich error. */
public final class Tour {
  private static final String SCENARIO = "duplicate-charge";

  public static void main(String[] args) throws InvalidProtocolBufferException {
    ManagedChannel channel = Sparring.connect(setting("SPARRING_URL"), setting("SPARRING_API_KEY"));
    try {
      practise(channel);
      simulate(channel);
      readAnError(channel);
    } finally {
      channel.shutdownNow();
    }
  }

  /** The service keeps nothing, so every request carries the whole transcript. */
  private static void practise(Channel channel) {
    var practice = PracticeServiceGrpc.newBlockingStub(channel);
    var request = TurnRequest.newBuilder().setScenarioId(SCENARIO);
    var opening = practice.turn(request.build());
    request.addTranscript(entry(Role.ROLE_CUSTOMER, opening.getMessage()));
    request.addTranscript(entry(Role.ROLE_AGENT, "I am sorry. I have refunded the second charge."));

    var turn = practice.turn(request.build());
    request.addTranscript(entry(Role.ROLE_CUSTOMER, turn.getMessage()));
    System.out.println("customer: " + turn.getMessage());

    var score =
        practice.score(
            ScorePracticeRequest.newBuilder()
                .setScenarioId(SCENARIO)
                .addAllTranscript(request.getTranscriptList())
                .build());
    System.out.printf("score: %.0f%n", score.getOverallScore());
  }

  private static void simulate(Channel channel) {
    var request =
        SimulateRequest.newBuilder()
            .addScenarioIds(SCENARIO)
            .setAgent(AgentSpec.newBuilder().setPrompt("You are a billing support agent."))
            .build();
    var events = SimulationServiceGrpc.newBlockingStub(channel).streamSimulate(request);
    while (events.hasNext()) {
      var event = events.next();
      if (event.hasResult()) {
        var result = event.getResult();
        System.out.println("result: " + result.getId() + " passed=" + result.getPassed());
      } else if (event.hasReport()) {
        System.out.println("gate: " + event.getReport().getGate().getReason());
      }
    }
  }

  private static void readAnError(Channel channel) throws InvalidProtocolBufferException {
    var noRole = Entry.newBuilder().setContent("Who says this?");
    var request = TurnRequest.newBuilder().setScenarioId(SCENARIO).addTranscript(noRole).build();
    try {
      PracticeServiceGrpc.newBlockingStub(channel).turn(request);
    } catch (StatusRuntimeException error) {
      for (Any detail : StatusProto.fromThrowable(error).getDetailsList()) {
        if (detail.is(ErrorInfo.class)) {
          System.out.println("error: " + detail.unpack(ErrorInfo.class).getReason());
        } else if (detail.is(BadRequest.class)) {
          for (var bad : detail.unpack(BadRequest.class).getFieldViolationsList()) {
            System.out.println("field: " + bad.getField() + ": " + bad.getDescription());
          }
        }
      }
    }
  }

  private static Entry entry(Role role, String content) {
    return Entry.newBuilder().setRole(role).setContent(content).build();
  }

  private static String setting(String name) {
    return Objects.requireNonNull(System.getenv(name), "Set " + name + ".");
  }
}
