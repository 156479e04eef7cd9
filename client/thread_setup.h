#ifndef MHICS_CLIENT_THREAD_SETUP_H_
#define MHICS_CLIENT_THREAD_SETUP_H_

#include <pthread.h>
#include <sched.h>

namespace mhics::internal {

// For a thread of the client. It keeps its share of the processor, but on waking no longer takes
// the core from the game's thread, which would make Submit last for milliseconds.
inline void BecomeBackgroundThread([[maybe_unused]] const char* name) {
#ifdef __linux__
  pthread_setname_np(pthread_self(), name);
  const sched_param none{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &none);
#endif
}

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_THREAD_SETUP_H_
