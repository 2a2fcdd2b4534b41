// Answers each offer with a bid that is one higher than its last.

last_bid(8).

+offer(Name, Price) <- !bid(Name, Price).

+!bid(Name, Price) : last_bid(Last)
  <- -+last_bid(Last + 1);
     .print("is offered ", Price, " and bids ", Last + 1);
     .send(broker, tell, counter(Name, Last + 1)).

// The other agents get 300 ms to finish.
+result(Name, Price)
  <- .print("bought the ", Name, " for ", Price);
     .stopMAS(300).
