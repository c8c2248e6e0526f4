function plotCurve(varargin)
  % Draws nothing, so that no display is needed.
end
