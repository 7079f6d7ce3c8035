// Precompiled: nearly every file includes these, and they take longer to parse than the file.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "pagewarden/stored/v1/scan.pb.h"
#include "pagewarden/stored/v1/worklist.pb.h"
#include "pagewarden/v1/scan_service.pb.h"
