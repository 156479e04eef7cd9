#include "merit.h"

#include <algorithm>

#include "senses.h"

namespace crossfire {
namespace {

constexpr double kWorthOfALife = 0.3;  // Beyond its health.

}  // namespace

void Ledger::OpenBlow(Object victim, Object hitter) {
  CloseBlow();
  const Object owner = hitter.Get(kOwner);
  victim_ = victim;
  culprit_tag_ = (owner.exists() ? owner : hitter).tag();
  health_before_ = victim.Get(kHealth);
}

void Ledger::CloseBlow() {
  if (victim_.exists()) {
    const double lost = health_before_ - std::max(0, victim_.Get(kHealth));
    Credit(std::clamp(lost / std::max(1, victim_.Get(kMaxHealth)), 0.0, 1.0));
  }
  victim_ = {};
}

void Ledger::CloseFatalBlow(Object victim) {
  if (victim.tag() == victim_.tag()) Credit(kWorthOfALife);
  CloseBlow();
  const auto account = accounts.find(victim.tag());
  if (account != accounts.end()) account->second.costs += kWorthOfALife;
}

void Ledger::Credit(double harm) {
  const auto culprit = accounts.find(culprit_tag_);
  if (culprit == accounts.end() || culprit_tag_ == victim_.tag()) return;
  (IsOnPlayersSide(victim_) ? culprit->second.gains : culprit->second.costs) += harm;
}

}  // namespace crossfire
