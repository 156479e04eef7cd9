// Levels II to IV, in the order in which a decision takes them. Each step works in the scratch.

#ifndef MHICS_ENGINE_INTERNAL_FRAME_SELECTION_H_
#define MHICS_ENGINE_INTERNAL_FRAME_SELECTION_H_

#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/scratch.h"

namespace mhics::internal {

// Level II (proposal.cc): what each motivation's rules propose, and which of it may be chosen.

// Marks in scratch.proposals what `never` and `unavailable` rule out. It comes first.
void MaskForbidden(const Context& context, const NpcState& npc);

// Matches every motivation's rules. A cell's strength is the greatest among its eligible rules or
// their sum, as the learner's traits say.
void Propose(const Context& context, const Knowledge& knowledge, const NpcState& npc);

// Masks what may go on but not start. Then lists in scratch.candidates all that is proposed, within
// its rules and not masked, and any incumbent that is committed or midway. They ascend by action
// and then by target.
void ListCandidates(const Context& context, const Knowledge& knowledge, const NpcState& npc);

// Level III (compromise.cc): each candidate's distance from the zenith, the point at which every
// motivation would have its own favourite.

// What the learner takes off a candidate's Executable Intensity.
double AuthoredBonus(const Context& context, const Candidate& candidate);
double IncumbentBonus(const Context& context, const Candidate& candidate);

// Sets the weights, the zenith and each candidate's Executable Intensity. It also appends idling as
// a candidate, on the channels where the learner allows it.
void Compromise(const Context& context, const Knowledge& knowledge, const NpcState& npc);

// Level III's noise (noise.cc). Drawn anew in every frame it would make an NPC dither, and no
// action would run to its end, so each channel holds its draw.

// Draws anew, and marks in scratch.redrawn, each channel whose action has ended or whose hold has
// run out. With `redraws_on_change`, so does a change in what the NPC perceives, at most once a
// second, on a channel that is unused or on which the game has never reported an end. A
// running sequence keeps its draw, so that it is one choice. If `odds_matter`, a draw spreads to
// the unused channels of its group and to the others of the action that runs on it.
void Redraw(const Context& context, bool situation_changed, bool odds_matter, NpcState& npc);

// A pick that is new, though its noise was held, had odds that nobody knows, and so could teach
// nothing. This draws anew for all such, and returns whether there were any.
bool RedrawOverturned(const Context& context, NpcState& npc);

// Sets each candidate's noise, of the kind that the learner's traits name. With `keeps_focus`, the
// channel's draw picks the action, and a longer-lived one its target. The odds are as with one
// draw, but an NPC mostly stays on a target from one action to the next.
void AddNoise(const Context& context, const Knowledge& knowledge, const NpcState& npc);

// Whether any pick in the scratch has a rival that would have preceded it without noise.
bool NoiseDecided(const Scratch& scratch);

// Level IV (allocation.cc): the best candidate takes its resources, then the best of those still
// possible, and so on.

// Committed actions go first, then higher priorities, then sequences that are midway. Of equals
// without noise, the incumbent does.
bool Precedes(const Candidate& a, const Candidate& b);

// Fills scratch.picks and scratch.rivals from scratch.candidates. Ties that remain go to the action
// listed first, and then to the lowest target id.
void Allocate(const Layout& layout, Scratch& scratch);

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_FRAME_SELECTION_H_
