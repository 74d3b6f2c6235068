#include "layer/findings/collector.h"

#include <atomic>
#include <cstring>

namespace downshift::layer {
namespace {

using passes::checks::BlockHeader;
using passes::checks::Record;

constexpr size_t header_words = sizeof(BlockHeader) / sizeof(uint32_t);
constexpr size_t record_words = sizeof(Record) / sizeof(uint32_t);

// A count that keeps growing is reported at every wait this many times, and then once in each
// interval. So a short program's counts are exact even if it never destroys its device.
constexpr uint32_t prompt_recounts = 100;
constexpr std::chrono::seconds recount_interval(1);

uint32_t read_word(uint32_t& word) {
  return std::atomic_ref(word).load(std::memory_order_acquire);
}

uint64_t occurrences_in(std::span<uint32_t> block) {
  uint64_t total = 0;
  for (size_t start = header_words; start + record_words <= block.size(); start += record_words) {
    total += read_word(block[start + offsetof(Record, count) / sizeof(uint32_t)]);
  }
  return total;
}

// Another queue may be writing, so the details of a record are read only after its flag.
std::vector<uint32_t> snapshot_of(std::span<uint32_t> block) {
  constexpr size_t flag = offsetof(Record, is_ready) / sizeof(uint32_t);
  std::vector<uint32_t> copy(block.size());
  for (size_t start = header_words; start + record_words <= block.size(); start += record_words) {
    if (read_word(block[start + flag]) == 0) {
      continue;
    }
    for (size_t word = start; word < start + record_words; ++word) {
      copy[word] = read_word(block[word]);
    }
  }
  return copy;
}

BlockHeader header_of(std::span<uint32_t> block) {
  return {read_word(block[offsetof(BlockHeader, ready_records) / sizeof(uint32_t)]),
          read_word(block[offsetof(BlockHeader, dropped) / sizeof(uint32_t)])};
}

}  // namespace

void Collector::watch(const std::string& hash, const passes::checks::SiteTable& sites,
                      std::span<std::byte> block) {
  const std::span words(reinterpret_cast<uint32_t*>(block.data()), block.size() / sizeof(uint32_t));
  const std::scoped_lock lock(mutex_);
  if (!watched_.contains(block.data())) {
    watched_.emplace(block.data(), Watched{hash, sites, words});
  }
}

// The lock is held while delivering, so that one thread's wait cannot return while another is still
// writing out what it waited for.
void Collector::collect(Counts counts) {
  const std::scoped_lock lock(mutex_);
  for (auto& [address, shader] : watched_) {
    if (is_due(shader, counts)) {
      read(shader);
    }
  }
}

bool Collector::is_due(const Watched& shader, Counts counts) {
  const BlockHeader header = header_of(shader.block);
  if (header.ready_records != shader.seen.ready_records) {
    return true;
  }
  if (header.ready_records == 0 && header.dropped == 0) {
    return false;
  }
  const bool may_recount = counts == Counts::now || shader.recounts < prompt_recounts ||
                           Clock::now() - shader.last_read >= recount_interval;
  return may_recount && (header.dropped != shader.seen.dropped ||
                         occurrences_in(shader.block) != shader.seen_occurrences);
}

void Collector::read(Watched& shader) {
  const BlockHeader header = header_of(shader.block);
  const uint64_t occurrences = occurrences_in(shader.block);
  for (passes::checks::Finding& finding : read_findings(shader.sites, snapshot_of(shader.block))) {
    const uint64_t total = finding.count;
    const auto [delivered, is_new] = shader.counts.try_emplace(finding.key);
    if (is_new || total > delivered->second) {
      finding.count = total - delivered->second;
      findings_.add(shader.hash, shader.sites.model, finding);
      delivered->second = total;
    }
  }
  if (header.dropped != shader.seen.dropped) {
    findings_.add_dropped(shader.hash, header.dropped - shader.seen.dropped);
  }
  shader.seen = header;
  shader.seen_occurrences = occurrences;
  ++shader.recounts;
  shader.last_read = Clock::now();
}

}  // namespace downshift::layer
