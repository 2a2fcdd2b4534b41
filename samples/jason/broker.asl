// Asks a little more than the seller wants, and comes down by one until the client meets it.

+item(Name, Price) <- !ask(Name, Price + 1).

+counter(Name, Bid) : asking(Name, Price) & Bid < Price <- !ask(Name, Price - 1).
+counter(Name, Bid)
  <- .send(seller, tell, final(Name, Bid));
     .send(client, tell, result(Name, Bid)).

+!ask(Name, Price)
  <- -+asking(Name, Price);
     .send(client, tell, offer(Name, Price)).
