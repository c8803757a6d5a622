package org.zkfc.core.turn;

import java.util.function.Consumer;
import org.zkfc.elector.ActiveStandbyElector;

/** Turns the end of the elector's write into the event that completes its request. */
public record TermWriteCompletion(long id, Consumer<Event> controller)
    implements ActiveStandbyElector.WriteListener {
  @Override
  public void applied() {
    controller.accept(new Event.Completed(id, new Outcome.Ok<>(Request.Done.DONE)));
  }

  @Override
  public void failed(String why, boolean refused) {
    controller.accept(new Event.Completed(id, new Outcome.Failed<>(why, refused)));
  }
}
