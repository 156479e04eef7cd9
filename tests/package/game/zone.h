#ifndef MHICS_TESTS_PACKAGE_GAME_ZONE_H_
#define MHICS_TESTS_PACKAGE_GAME_ZONE_H_

// Plays one forager, and prints 1 for each frame in which it found food and 0 for the others.
// Returns an exit status.
int PlayZone(const char* server, const char* npc, int first_frame, int frames);

#endif  // MHICS_TESTS_PACKAGE_GAME_ZONE_H_
