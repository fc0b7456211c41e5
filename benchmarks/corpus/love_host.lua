
-- Follows a LÖVE clone's main file: steps it on a fake clock, and notes the images that it draws.
-- It speaks as `piped.py` expects. A stroke is described by the name of the file that drew it.
do
  local FRAME_S = 1 / 60
  local patterns = {bird = os.getenv("CORPUS_BIRD"), obstacles = os.getenv("CORPUS_OBSTACLE")}
  local draw, outlines, strokes = love.graphics.draw, {}, {}

  local function opaque_part(image)
    local canvas = love.graphics.newCanvas(image:getDimensions())
    love.graphics.push("all")
    love.graphics.reset()
    canvas:renderTo(function() draw(image) end)
    love.graphics.pop()
    local left, right, top, bottom = math.huge, 0, math.huge, 0
    canvas:newImageData():mapPixel(function(x, y, r, g, b, a)
      if a >= 0.5 then
        left, right = math.min(left, x), math.max(right, x + 1)
        top, bottom = math.min(top, y), math.max(bottom, y + 1)
      end
      return r, g, b, a
    end)
    return {left, right, top, bottom}
  end

  local function outline(image, ...)
    outlines[image] = outlines[image] or opaque_part(image)
    local edges, place, xs, ys = outlines[image], love.math.newTransform(...), {}, {}
    -- Some games draw on a small canvas, which they then stretch over the window.
    local canvas = love.graphics.getCanvas()
    local scale = canvas and love.graphics.getWidth() / canvas:getWidth() or 1
    for i, corner in ipairs({{1, 3}, {1, 4}, {2, 3}, {2, 4}}) do
      local x, y = place:transformPoint(edges[corner[1]], edges[corner[2]])
      x, y = love.graphics.transformPoint(x, y)
      -- An image that is not smoothed lands on whole pixels.
      xs[i], ys[i] = scale * math.ceil(x - 0.5), scale * math.ceil(y - 0.5)
    end
    return string.format("[%f, %f, %f, %f]", math.min(unpack(xs)), math.max(unpack(xs)),
      math.min(unpack(ys)), math.max(unpack(ys)))
  end

  function love.graphics.draw(image, ...)
    for role, pattern in pairs(patterns) do
      if debug.getinfo(2, "S").source:find(pattern) then
        table.insert(strokes[role], outline(image, ...))
      end
    end
    draw(image, ...)
  end

  local function report(picture)
    io.write(string.format(
      '{"took_s": %.9f, "size": [%d, %d], "alive": %s, "score": %d, "bird": [%s], "obstacles": [%s]}\n',
      FRAME_S, picture:getWidth(), picture:getHeight(), tostring(ALIVE), SCORE or 0,
      table.concat(strokes.bird, ","), table.concat(strokes.obstacles, ",")))
    io.write(picture:getString())
    io.flush()
  end

  function love.run()
    love.load()
    math.randomseed(tonumber(os.getenv("CORPUS_SEED")))
    return function()
      strokes = {bird = {}, obstacles = {}}
      love.event.pump()
      love.update(FRAME_S)
      love.graphics.origin()
      love.graphics.clear(love.graphics.getBackgroundColor())
      love.draw()
      love.graphics.captureScreenshot(report)
      love.graphics.present()
      for name, down, x, y in io.read():gmatch("(%w+) (%d) (%d+) (%d+)") do
        if name == "click" then
          love.handlers[down == "1" and "mousepressed" or "mousereleased"](x + 0, y + 0, 1)
        else
          love.handlers[down == "1" and "keypressed" or "keyreleased"](name:lower())
        end
      end
    end
  end
end
