function varargout = load(file, varargin)
  % Gives the scene in place of any file. The file's name says whether the predictions are meant.
  [~, name] = fileparts(file);
  sides = {'gt.mat', 'pred.mat'};
  side = sides{1 + ~isempty(regexpi(name, 'pred|result|output', 'once'))};
  names = varargin(~strncmp(varargin, '-', 1));
  variables = builtin('load', fullfile(getenv('MPII_EXCHANGE'), side), names{:});
  if nargout
    varargout = {variables};
  else
    for field = fieldnames(variables)'
      assignin('caller', field{1}, variables.(field{1}));
    end
  end
end
