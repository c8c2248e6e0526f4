function varargout = load(file, varargin)
  % Gives the case in place of any file.
  names = varargin(~strncmp(varargin, '-', 1));
  variables = builtin('load', fullfile(getenv('MPII_EXCHANGE'), 'case.mat'), names{:});
  if nargout
    varargout = {variables};
  else
    for field = fieldnames(variables)'
      assignin('caller', field{1}, variables.(field{1}));
    end
  end
end
