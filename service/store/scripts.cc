#include "service/store/scripts.h"

namespace pagewarden::store::scripts {

const Script& Create() {
  static const Script script(
#include "service/store/scripts/create.lua.inc"
  );
  return script;
}

const Script& Load() {
  static const Script script(
#include "service/store/scripts/load.lua.inc"
  );
  return script;
}

const Script& Acquire() {
  static const Script script(
#include "service/store/scripts/acquire.lua.inc"
  );
  return script;
}

const Script& Renew() {
  static const Script script(
#include "service/store/scripts/renew.lua.inc"
  );
  return script;
}

const Script& Commit() {
  static const Script script(
#include "service/store/scripts/commit.lua.inc"
  );
  return script;
}

const Script& Deliver() {
  static const Script script(
#include "service/store/scripts/deliver.lua.inc"
  );
  return script;
}

const Script& Roster() {
  static const Script script(
#include "service/store/scripts/roster.lua.inc"
  );
  return script;
}

const Script& Swap() {
  static const Script script(
#include "service/store/scripts/swap.lua.inc"
  );
  return script;
}

const Script& Slot() {
  static const Script script(
#include "service/store/scripts/slot.lua.inc"
  );
  return script;
}

const Script& Pause() {
  static const Script script(
#include "service/store/scripts/pause.lua.inc"
  );
  return script;
}

const Script& Account() {
  static const Script script(
#include "service/store/scripts/account.lua.inc"
  );
  return script;
}

const Script& Index() {
  static const Script script(
#include "service/store/scripts/index.lua.inc"
  );
  return script;
}

}  // namespace pagewarden::store::scripts
