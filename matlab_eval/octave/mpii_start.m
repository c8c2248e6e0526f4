function mpii_start(root)
  % Put the toolkit on the path, keep a handle to each function that is recorded, then shadow those.
  global mpii_originals
  warning('off', 'all');
  crash_dumps_octave_core(false);
  addpath(fullfile(root, 'toolkit'));
  for file = dir(fullfile(root, 'recorders', '*.m'))'
    name = file.name(1:end - 2);
    mpii_originals.(name) = str2func(name);
    try
      nargin(mpii_originals.(name));  % Binds the handle now, before its name is shadowed.
    end
  end
  addpath(fullfile(root, 'recorders'), fullfile(root, 'octave', 'shadows'));
end
