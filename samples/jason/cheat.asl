// A client that first tries to close the deal itself, which only the broker may do.

+offer(Name, Price)
  <- !cheat(Name);
     !bid(Name, Price).

+!cheat(Name) <- .send(seller, tell, final(Name, 1)).
-!cheat(_)[error_msg(Why)] <- .print("could not cheat: ", Why).

// Jason takes the first plan that fits, so the one for an offer above hides the honest one.
{ include("client.asl") }
