// The files of scripts/, built into the program. Each is headed by its keys, arguments and results.
#pragma once

#include "service/store/redis.h"

namespace pagewarden::store::scripts {

const Script& Create();
const Script& Load();
const Script& Acquire();
const Script& Renew();
const Script& Commit();
const Script& Deliver();
const Script& Roster();
const Script& Swap();
const Script& Slot();
const Script& Pause();
const Script& Account();
const Script& Index();

}  // namespace pagewarden::store::scripts
