function fprintf(varargin)
  % Prints what is meant for any file. As in MATLAB, a format ends at an invalid conversion, where Octave raises.
  values = varargin(1 + isnumeric(varargin{1}):end);
  valid = regexp(values{1}, '^([^%]|%%|%[-+ 0#]*[\d*]*(\.[\d*]*)?l?[diuoxXfeEgGcs])*', 'match', 'once');
  printf(valid, values{2:end});
end
