// Prints what a forager does first.

#include <stdio.h>

#include "mhics/capi/mhics.h"

int main(void) {
  mhics_archetypes* archetypes = mhics_archetypes_new();
  mhics_options* options = mhics_options_new();
  mhics_frame* frame = mhics_frame_new();
  mhics_reply* reply = mhics_reply_new();
  mhics_client* client = NULL;
  mhics_frame_begin(frame, 0);
  mhics_frame_add_npc(frame, "anna", "forager");
  if (mhics_archetypes_load(archetypes, "forager.yaml") != MHICS_OK ||
      mhics_client_in_process(archetypes, options, &client) != MHICS_OK ||
      mhics_client_decide(client, frame, reply) != MHICS_OK) {
    fprintf(stderr, "%s\n", mhics_last_error());
    return 1;
  }
  puts(mhics_reply_action(reply, 0, 0)->name);
  mhics_client_free(client);
  return 0;
}
