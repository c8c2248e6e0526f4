function mpii_serve(name)
  % Runs the scorer once for each line of input. The files in MPII_EXCHANGE carry the scene and the result.
  folder = getenv('MPII_EXCHANGE');
  while ~isempty(input('', 's'))
    given = builtin('load', fullfile(folder, 'call.mat'));
    returned = cell(1, given.returns);
    failure = '';
    try
      builtin('cd', given.folder);
      if given.is_script
        run_script(name);
      else
        [returned{:}] = feval(name, given.values{:});
      end
    catch problem
      if ~strcmp(problem.identifier, 'mpii:exit')
        failure = problem.message;
      end
    end
    builtin('save', '-v6', fullfile(folder, 'result.mat'), 'returned', 'failure');
    printf('\nmpii: done\n');
    fflush(stdout);
  end
end

function run_script(mpii_script)
  eval([mpii_script ';']);
end
