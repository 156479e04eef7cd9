#include "game.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace crossfire {
namespace {

constexpr int kFlagsOfObject = 78;
constexpr int kFlagsOfSquare = 0;
constexpr int kSquareHasLife = 0x10;

// Each call begins with a place for the type of its result, which no caller here needs.
class Function {
 public:
  void Find(Call finder, const char* name) {
    constexpr int kByName = 1;
    int type = 0;
    finder(&type, kByName, name, &call_);
  }

  template <typename... Arguments>
  void operator()(Arguments... arguments) const {
    int type = 0;
    call_(&type, arguments...);
  }

  // For one that ends with a place for its result.
  template <typename Result, typename... Arguments>
  [[nodiscard]] Result Ask(Arguments... arguments) const {
    Result result{};
    (*this)(arguments..., &result);
    return result;
  }

 private:
  Call call_ = nullptr;
};

struct {
  Function listen, log, folder, get, set, create, insert, remove, free, move, teleport;
  Function load_map, find_map, unload_map, get_of_map, object_at;
} api;

}  // namespace

void FindCalls(Call finder) {
  api.listen.Find(finder, "cfapi_system_register_global_event");
  api.log.Find(finder, "cfapi_log");
  api.folder.Find(finder, "cfapi_system_directory");
  api.get.Find(finder, "cfapi_object_get_property");
  api.set.Find(finder, "cfapi_object_set_property");
  api.create.Find(finder, "cfapi_object_create");
  api.insert.Find(finder, "cfapi_object_insert");
  api.remove.Find(finder, "cfapi_object_remove");
  api.free.Find(finder, "cfapi_object_delete");
  api.move.Find(finder, "cfapi_object_move");
  api.teleport.Find(finder, "cfapi_object_teleport");
  api.load_map.Find(finder, "cfapi_map_get_map");
  api.find_map.Find(finder, "cfapi_map_has_been_loaded");
  api.unload_map.Find(finder, "cfapi_map_delete_map");
  api.get_of_map.Find(finder, "cfapi_map_get_property");
  api.object_at.Find(finder, "cfapi_map_get_object_at");
}

void Listen(Event event, const char* plugin, Listener listener) {
  api.listen(event, plugin, listener);
}

void Log(const std::string& line) {
  constexpr int kInfo = 1;  // The game stops if it logs many errors in one tick.
  api.log(kInfo, (line + "\n").c_str());
}

std::string ConfigurationFolder() {
  constexpr int kConfiguration = 3;
  return api.folder.Ask<const char*>(kConfiguration);
}

int Distance(Square a, Square b) { return std::max(std::abs(a.x - b.x), std::abs(a.y - b.y)); }

Object::Object(void* pointer) : pointer_(pointer), tag_(pointer != nullptr ? Get(kTag) : 0) {}

bool Object::exists() const { return pointer_ != nullptr && Get(kTag) == tag_ && !Is(kFreed); }

int Object::Get(IntProperty property) const { return api.get.Ask<int>(pointer_, property); }

Object Object::Get(LinkProperty property) const {
  return Object(api.get.Ask<void*>(pointer_, property));
}

const char* Object::Get(TextProperty property) const {
  const char* text = api.get.Ask<const char*>(pointer_, property);
  return text != nullptr ? text : "";
}

bool Object::Is(Flag flag) const { return api.get.Ask<int>(pointer_, kFlagsOfObject, flag) != 0; }

void Object::Set(IntProperty property, int value) const { api.set(pointer_, property, value); }

void Object::Set(LinkProperty property, Object value) const {
  api.set(pointer_, property, value.pointer_);
}

void Object::Set(Flag flag, bool value) const {
  api.set(pointer_, kFlagsOfObject, flag, value ? 1 : 0);
}

bool Object::Subscribe(Event event, const char* plugin) const {
  for (Object item = Get(kInventory); item.exists(); item = item.Get(kBelow)) {
    if (item.Get(kType) == kEventConnector && item.Get(kSubtype) == event) {
      return std::strcmp(item.Get(kTitle), plugin) == 0;
    }
  }
  constexpr int kByName = 1;
  constexpr int kIntoObject = 3;
  const Object connector(
      api.create.Ask<void*>(kByName, event == kTurn ? "event_time" : "event_attack"));
  if (!connector.exists()) return false;
  api.set(connector.pointer_, kTitle, plugin);
  api.set(connector.pointer_, kSlaying, plugin);
  connector.Set(kNoSave, true);
  return api.insert.Ask<void*>(connector.pointer_, kIntoObject, pointer_) != nullptr;
}

bool Object::StepTowards(Square goal) const {
  // Directions go clockwise from 1, which is north.
  constexpr std::array<std::array<int, 3>, 3> kDirections = {{{8, 1, 2}, {7, 0, 3}, {6, 5, 4}}};
  constexpr int kAnyObject = 0;
  const Square here = square();
  const int direction = kDirections.at(1 + std::clamp(goal.y - here.y, -1, 1))
                            .at(1 + std::clamp(goal.x - here.x, -1, 1));
  return direction != 0 && api.move.Ask<int>(kAnyObject, pointer_, direction, pointer_) != 0;
}

void Object::Destroy() const {
  api.remove(pointer_);
  api.free(pointer_);
}

Map Map::WithPlayers(const std::string& path) {
  Map map;
  map.pointer_ = api.find_map.Ask<void*>(path.c_str());
  return map.valid() && map.Get(kPlayers) > 0 ? map : Map();
}

Map Map::Load(const std::string& path) {
  constexpr int kByName = 1;
  Map map;
  map.pointer_ = api.load_map.Ask<void*>(kByName, path.c_str(), 0);
  return map;
}

int Map::Get(MapProperty property) const { return api.get_of_map.Ask<int>(pointer_, property); }

Object Map::At(Square square) const {
  return Object(api.object_at.Ask<void*>(pointer_, square.x, square.y));
}

std::vector<Object> Map::Creatures() const {
  std::vector<Object> creatures;
  const int width = Get(kWidth);
  const int height = Get(kHeight);
  for (int x = 0; x < width; ++x) {
    for (int y = 0; y < height; ++y) {
      void* tile = nullptr;
      int16_t tile_x = 0;
      int16_t tile_y = 0;
      const int flags =
          api.get_of_map.Ask<int>(pointer_, kFlagsOfSquare, &tile, x, y, &tile_x, &tile_y);
      if ((flags & kSquareHasLife) == 0) continue;
      for (Object object = At({x, y}); object.exists(); object = object.Get(kAbove)) {
        const bool lives = object.Is(kMonster) || object.Get(kType) == kPlayer;
        if (lives && !object.Get(kHead).exists()) creatures.push_back(object);
      }
    }
  }
  return creatures;
}

void Map::Bring(Object object, Square square) const {
  int failed = 0;
  api.teleport(object.pointer_, pointer_, square.x, square.y, &failed);
}

void Map::Unload() const { api.unload_map(pointer_); }

}  // namespace crossfire
