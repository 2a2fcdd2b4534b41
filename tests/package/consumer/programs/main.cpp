#include <iostream>

#include "acme/game.hpp"
#include "door.hpp"

int main() {
  for (const auto symbol : door::Monitor().expected()) std::cout << name(symbol) << '\n';
  for (const auto symbol : acme::game::Monitor().expected()) std::cout << name(symbol) << '\n';
}
