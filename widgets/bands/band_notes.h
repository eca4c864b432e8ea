#pragma once

#include "widgets/bands/band_scene.h"
#include "widgets/common/notes.h"

/// The words and numbers of the Bands view.
namespace stridescope {

/// "band 1, local 240,005 ⇄ r[1, 300, 5] ⇄ flat 720,005"
Spans indexChainOf(const BandScene& scene, Index position);

/// The geometry, the five tests or the partition, and the balance of both timelines.
std::vector<NoteSection> runNotesOf(const BandScene& scene, int predictedWorkers, const Timeline& predicted);

/// How the local index of one cell becomes its flat index, with the real numbers.
NoteSection indexNotesOf(const BandScene& scene, Index position);

}  // namespace stridescope
