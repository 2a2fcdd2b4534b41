// Hands the broker an orange to sell, and waits to hear what it fetched.

!sell(orange, 10).

+!sell(Name, Price) <- .send(broker, tell, item(Name, Price)).

+final(Name, Price) <- .print("sold the ", Name, " for ", Price).
