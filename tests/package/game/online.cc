// Usage: online SERVER NPC FIRST_FRAME FRAMES

#include <string>

#include "zone.h"

int main(int argc, char** argv) {
  return argc == 5 ? PlayZone(argv[1], argv[2], std::stoi(argv[3]), std::stoi(argv[4])) : 2;
}
