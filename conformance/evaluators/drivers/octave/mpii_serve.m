function mpii_serve(file)
  % Runs the scorer once for each line of input. A function gets a file's name for each of its arguments.
  [folder, name] = fileparts(file);
  builtin('cd', folder);
  try
    command = [name repmat(' pred.mat', 1, nargin(name)) ';'];
  catch
    command = [name ';'];  % It is a script.
  end
  while ~isempty(input('', 's'))
    try
      builtin('cd', folder);
      run_alone(command);
    catch problem
      if ~strcmp(problem.identifier, 'mpii:exit')
        printf('\nmpii: failed: %s', problem.message);
      end
    end
    printf('\nmpii: done\n');
    fflush(stdout);
  end
end

function run_alone(mpii_command)
  eval(mpii_command);
end
