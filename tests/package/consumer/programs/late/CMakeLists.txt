# These targets belong to the parent directory.
gtc_add_monitor(consumer_static SPEC ../specs/door.gt)
gtc_add_monitor(consumer::interface SPEC ../specs/guess.gt
  NAMESPACE acme::game HEADER acme/game.hpp OPTIONS --allow nondeterministic)
