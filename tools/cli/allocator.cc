// jemalloc's settings, which MALLOC_CONF in the environment overrides. A frame visits a few lines
// of each of many brains, and huge pages spare it most misses of the TLB. Each arena keeps some of
// those pages partly used, so there are few. The buffers of saves go back to the system within a
// second.

extern "C" {
// NOLINTNEXTLINE(readability-identifier-naming): jemalloc looks for this name.
const char* malloc_conf = "thp:always,narenas:2,dirty_decay_ms:1000";
}
